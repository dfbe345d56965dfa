import { Field, ID, ObjectType } from "type-graphql";
import { PublicationState as STORED_STATES } from "../../platform/database/prisma.ts";
import { registerEnum } from "../../platform/graphql/enums.ts";

const PublicationState = registerEnum(
  "PublicationState",
  ["draft", ...Object.values(STORED_STATES)],
  "A run goes through these in order, and never back. Schools see published and superseded runs.",
);

@ObjectType("PublicationCheck", { description: "One thing that a run must pass to be published." })
export class PublicationCheck {
  @Field(() => String, { description: "Such as `convergence` or `replay`." })
  name!: string;

  @Field(() => Boolean, { description: "Whether the run passed." })
  passed!: boolean;

  @Field(() => String, { description: "What was found." })
  detail!: string;
}

@ObjectType("PublicationEvent", { description: "One change in a run's state." })
class PublicationEvent {
  @Field(() => PublicationState, { description: "The state that the run entered." })
  state!: string;

  @Field(() => Date, { description: "When." })
  time!: Date;

  @Field(() => String, { description: "The email address of the admin who did it." })
  author!: string;

  @Field(() => String, { nullable: true, description: "Why the run was withdrawn." })
  reason!: string | null;
}

@ObjectType("Publication", { description: "Whether schools see a run, and how that came about." })
export class Publication {
  @Field(() => PublicationState, { description: "The present state." })
  state!: string;

  @Field(() => [PublicationEvent], { description: "Oldest first. Empty for a draft." })
  history!: PublicationEvent[];

  @Field(() => [PublicationCheck], { description: "What the run passed when it was published." })
  checks!: PublicationCheck[];

  @Field(() => ID, { nullable: true, description: "The run that replaced it." })
  supersededById!: string | null;
}

@ObjectType("ReviewNote", { description: "A reviewer's remark, which nobody can change or remove." })
export class ReviewNote {
  @Field(() => ID, { description: "The note's id." })
  id!: string;

  @Field(() => ID, { description: "The run that it is about." })
  runId!: string;

  @Field(() => ID, { nullable: true, description: "The estimate, if it is about one." })
  estimateId!: string | null;

  @Field(() => Boolean, { description: "Whether it approves the run for publication." })
  signOff!: boolean;

  @Field(() => String, { description: "What was said." })
  text!: string;

  @Field(() => Date, { description: "When." })
  time!: Date;

  @Field(() => String, { description: "The writer's email address." })
  author!: string;
}
