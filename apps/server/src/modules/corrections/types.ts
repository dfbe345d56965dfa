import { correctionSchema } from "@chalkline/intake/internal";
import { ArgsType, Field, Float, ID, ObjectType } from "type-graphql";
import type { Prisma } from "../../platform/database/prisma.ts";
import { PageArgs } from "../../platform/graphql/connection.ts";
import { registerEnum } from "../../platform/graphql/enums.ts";
import { createInputType, createOutputType } from "../../platform/graphql/zod-types.ts";
import { type Differences, EstimateDifferences } from "../comparison/index.ts";
import { Dataset } from "../datasets/index.ts";
import { Run } from "../runs/index.ts";
import { AMENDMENT_SCOPES } from "./plan.ts";

export const STATE_CONDITIONS = {
  pending: { decision: null },
  accepted: { decision: { accepted: true } },
  declined: { decision: { accepted: false } },
} satisfies Record<string, Prisma.CorrectionWhereInput>;

export const CorrectionState = registerEnum(
  "CorrectionState",
  Object.keys(STATE_CONDITIONS),
  "What an admin made of a correction.",
);
export const AmendmentScopeType = registerEnum(
  "AmendmentScope",
  AMENDMENT_SCOPES,
  "Who gets new figures: the units whose own rows change, or every unit of the release.",
);
export const CorrectionOutcome = registerEnum(
  "CorrectionOutcome",
  ["amended", "unpublished", "unaffected", "withdrawn"],
  "What schools see of an accepted correction.",
);
export const RowCorrection = createOutputType(correctionSchema);
export const RowCorrectionInput = createInputType(correctionSchema);

@ObjectType("CorrectionDecision", { description: "An admin's answer to a correction, which is final." })
class CorrectionDecision {
  @Field(() => Boolean, { description: "Whether the change was made." })
  accepted!: boolean;

  @Field(() => String, { description: "The admin's email address." })
  author!: string;

  @Field(() => Date, { description: "When." })
  time!: Date;

  @Field(() => ID, { nullable: true, description: "The dataset version that has the change." })
  newDatasetId!: string | null;
}

@ObjectType("Correction", { description: "A request to change a score or a roster link behind an estimate." })
export class Correction {
  @Field(() => ID, { description: "The correction's id." })
  id!: string;

  @Field(() => ID, { description: "The run whose estimate was flagged." })
  runId!: string;

  @Field(() => ID, { description: "That estimate." })
  estimateId!: string;

  @Field(() => String, { description: "The email address of whoever asked." })
  author!: string;

  @Field(() => Date, { description: "When they asked." })
  time!: Date;

  @Field(() => CorrectionDecision, { nullable: true, description: "Null while it is pending." })
  decision!: CorrectionDecision | null;
}

@ArgsType()
export class CorrectionArgs extends PageArgs {
  @Field(() => CorrectionState, { nullable: true, description: "Only those in this state." })
  state?: keyof typeof STATE_CONDITIONS | null;
}

@ObjectType("CorrectionPreview", { description: "What accepting some corrections would do." })
export class CorrectionPreview {
  @Field(() => Dataset, { description: "The dataset version that they would be made to." })
  dataset!: unknown;

  @Field(() => [Run], {
    description: "The runs that would get new figures, with the flagged one first.",
  })
  runs!: unknown;

  @Field(() => Run, { description: "The one of them that `differences` is of." })
  run!: unknown;

  @Field(() => Boolean, {
    description: "Whether schools would see the new figures at once. False for a draft.",
  })
  amends!: boolean;

  @Field(() => [Float], {
    nullable: "items",
    description:
      "For each correction, the present score, or the teacher's present share. Null if there is none.",
  })
  presentValues!: readonly (number | null)[];

  @Field(() => EstimateDifferences, {
    description:
      "The results that schools see now, against those that they would see, for the units that change.",
  })
  differences!: Differences;
}

@ObjectType("OtherTeacher", {
  description: "A teacher to whom a student can be moved. It leads to none of their results.",
})
export class OtherTeacher {
  @Field(() => ID, { name: "id", description: "The id in the input files." })
  unitId!: string;

  @Field(() => String, { name: "name", nullable: true, description: "The name, if a file gives one." })
  unitName!: string | null;
}
