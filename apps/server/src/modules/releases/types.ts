import { Field, ID, Int, ObjectType } from "type-graphql";
import { ReleaseChange as RELEASE_CHANGES } from "../../platform/database/prisma.ts";
import { registerEnum } from "../../platform/graphql/enums.ts";
import { PublicationCheck } from "../publication/index.ts";
import { Run } from "../runs/index.ts";

export const RELEASE_STATES = ["running", "failed", "draft", "published", "superseded", "withdrawn"] as const;

export const ReleaseState = registerEnum(
  "ReleaseState",
  RELEASE_STATES,
  "How far a release has come. Schools see published and superseded releases.",
);

const ReleaseChange = registerEnum(
  "ReleaseChange",
  Object.values(RELEASE_CHANGES),
  "What was done to a release.",
);

@ObjectType("Release", { description: "A named set of runs on one dataset version, published together." })
export class Release {
  @Field(() => ID, { description: "The release's id." })
  id!: string;

  @Field(() => String, { description: "Its name, such as `2026 results`." })
  name!: string;

  @Field(() => Date, { description: "When it was started." })
  createdAt!: Date;
}

@ObjectType("ReleaseEntry", { description: "One run of a release's plan, and what came of it." })
export class ReleaseEntryType {
  @Field(() => String, { description: "The model's name." })
  model!: string;

  @Field(() => String, { description: "The model's name for people." })
  title!: string;

  @Field(() => String, { nullable: true, description: "The subject, or `all` for a composite." })
  subject!: string | null;

  @Field(() => String, { nullable: true, description: "The grade band, such as `grades 3–5`." })
  variant!: string | null;

  @Field(() => Run, { nullable: true, description: "The run, or null if it could not be rated." })
  run!: unknown;

  @Field(() => String, { nullable: true, description: "Why it could not be rated." })
  reason!: string | null;

  @Field(() => [PublicationCheck], { description: "The run must pass all for the release to be published." })
  checks!: readonly PublicationCheck[];
}

@ObjectType("ReleaseEvent", { description: "One step in a release's history." })
export class ReleaseEventType {
  @Field(() => ReleaseChange, { description: "What was done." })
  change!: string;

  @Field(() => Date, { description: "When." })
  time!: Date;

  @Field(() => String, { description: "The email address of whoever did it." })
  author!: string;

  @Field(() => String, { nullable: true, description: "A sign-off's text, or the reason for a withdrawal." })
  text!: string | null;

  @Field(() => Date, { nullable: true, description: "The end of the appeals window that it set." })
  appealsCloseAt!: Date | null;
}

@ObjectType("Amendment", { description: "New figures for some of a release's units, from accepted appeals." })
export class Amendment {
  @Field(() => Date, { description: "When." })
  time!: Date;

  @Field(() => String, { description: "The email address of the admin who accepted them." })
  author!: string;

  @Field(() => Int, { nullable: true, description: "The units that got new figures. Null if all did." })
  unitCount!: number | null;

  @Field(() => [Run], { description: "The runs that the new figures are estimates of." })
  runs!: unknown;
}
