import { GROWTH_LEVELS, SPANS } from "@chalkline/estimation/internal";
import { Field, Float, Int, ObjectType } from "type-graphql";
import * as z from "zod";
import { createOutputType } from "../../platform/graphql/zod-types.ts";
import { Estimate } from "../estimates/index.ts";
import { Run } from "../runs/index.ts";

const unit = {
  unitId: z.string().describe("The id in the input files. A researcher gets a teacher's pseudonym."),
  unitName: z.string().nullable().describe("The latest name in the input files, if you may see it."),
};

const comparedEstimate = z
  .object({
    id: z.string().nullable().describe("The estimate's id. Null in a preview."),
    students: z.int().describe("The students that it rests on."),
    estimate: z.number().nullable().describe("The effect. Null if it is withheld."),
    se: z.number().nullable().describe("Its standard error."),
    percentile: z.number().nullable().describe("Its rank, from 1 to 100."),
    level: z.enum(GROWTH_LEVELS).meta({ id: "GrowthLevel" }).nullable().describe("Its growth level."),
  })
  .meta({ id: "ComparedEstimate", description: "An estimate on one side of a comparison." });

export const EstimateChange = createOutputType(
  z.object({
    ...unit,
    span: z.enum(SPANS).meta({ id: "Span" }).describe("The years that it covers."),
    year: z.int().nullable().describe("The year, or null for `ALL`."),
    grade: z.int().nullable().describe("The grade, in a model that fits grades apart."),
    before: comparedEstimate.nullable().describe("Null if it is new."),
    after: comparedEstimate.nullable().describe("Null if it is gone."),
    change: z.number().nullable().describe("After less before. Null unless both have an estimate."),
    levelChanged: z.boolean().describe("Whether both exist and their levels differ."),
  }),
  "EstimateChange",
  "One estimate, before and after.",
);

const split = z.object({
  restatedInputs: z.number().describe("From other results in the years that the earlier rating covered."),
  reestimatedVariances: z.number().describe("From then weighting those years by the later run's variances."),
  newYears: z.number().describe("From then adding the years that came after."),
});

const RatingSplit = createOutputType(
  split,
  "RatingSplit",
  "Three parts that add up to a multi-year rating's change.",
);

export const RatingChange = createOutputType(
  z.object({
    ...unit,
    fromYear: z.int().describe("The last year of the earlier rating."),
    toYear: z.int().describe("The last year of the later one."),
    before: z.number().describe("The earlier rating."),
    after: z.number().describe("The later one."),
    change: z.number().describe("After less before, which the three parts add up to."),
    ...split.shape,
  }),
  "RatingChange",
  "Why a unit's latest multi-year rating changed.",
);

@ObjectType("EstimateDifferences", {
  description: "Two sets of estimates, paired by unit, span, year and grade.",
})
export class EstimateDifferences {
  @Field(() => Int, { description: "Estimates on both sides." })
  matched!: number;

  @Field(() => Int, { description: "Those only on the later side." })
  added!: number;

  @Field(() => Int, { description: "Those only on the earlier side." })
  removed!: number;

  @Field(() => Int, { description: "Matched estimates that differ at all." })
  moved!: number;

  @Field(() => Int, { description: "Matched estimates whose growth level differs." })
  levelChanges!: number;

  @Field(() => Float, { description: "The size of the largest move, in standard deviations." })
  largestChange!: number;

  @Field(() => Float, { nullable: true, description: "Between the two sides' matched estimates." })
  correlation!: number | null;
}

export const inputDifference = z
  .object({
    part: z
      .enum(["data", "settings", "engine"])
      .meta({ id: "RunInput", description: "What a run's results depend on." })
      .describe("Where the difference is. The model counts as a setting."),
    name: z.string().describe("What differs, such as `years`, a file's name or a setting's."),
    before: z.string().nullable().describe("As text. Null if the earlier run has no such thing."),
    after: z.string().nullable().describe("The same for the later run."),
  })
  .meta({ id: "InputDifference", description: "One way in which two runs were made differently." });

const InputDifference = createOutputType(inputDifference);

@ObjectType("RunComparison", { description: "What differs between two model runs, and what that did." })
export class RunComparison {
  @Field(() => Run, { description: "The earlier run." })
  before!: unknown;

  @Field(() => Run, { description: "The later run." })
  after!: unknown;

  @Field(() => [InputDifference], { description: "Empty if data, settings and engine are all the same." })
  inputs!: unknown;

  @Field(() => EstimateDifferences, { description: "Who moved." })
  differences!: unknown;
}

@ObjectType("Revision", { description: "How an estimate differs from the one that it replaced." })
export class Revision {
  @Field(() => Estimate, {
    description: "For a multi-year rating with a new year, this is the last one before it.",
  })
  previous!: unknown;

  @Field(() => Float, { nullable: true, description: "This less that. Null if either is withheld." })
  change!: number | null;

  @Field(() => RatingSplit, { nullable: true, description: "For a multi-year rating: why it changed." })
  split!: z.output<typeof split> | null;
}
