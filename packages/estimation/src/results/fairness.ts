import * as z from "zod";
import { GROWTH_LEVELS } from "./estimate-columns.ts";

/** A schema may hold only one definition of an id, so any that contains `fairnessCheck` must use this one. */
export const growthLevelSchema = z.enum(GROWTH_LEVELS).meta({ id: "GrowthLevel" });

const fairnessMean = z
  .object({
    value: z.number().describe("In standard deviations of student scores."),
    lower: z
      .number()
      .nullable()
      .describe("Its 95% interval, clustered by school. Null with too few schools."),
    upper: z.number().nullable().describe("The interval's upper end."),
  })
  .meta({ id: "FairnessMean", description: "A mean of estimates, or a difference of two such means." });

const levelShare = z
  .object({
    level: growthLevelSchema.describe("The growth level."),
    share: z.number().describe("The share of the fifth's units at that level."),
  })
  .meta({ id: "LevelShare", description: "How much of a fifth is at one growth level." });

const fairnessFifth = z
  .object({
    fifth: z.int().describe("From 1, for the least poverty or the lowest prior scores, to 5."),
    units: z.int().describe("Teachers or schools in it."),
    studentMean: z.number().describe("Their mean share of poor students, or mean standardised prior score."),
    meanEstimate: fairnessMean.describe("The mean of their estimates."),
    levels: z.array(levelShare).describe("Every level, lowest first."),
  })
  .meta({ id: "FairnessFifth", description: "A fifth of the units, ranked by the students they teach." });

const fairnessComparison = z
  .object({
    fifths: z.array(fairnessFifth).describe("Tied units share a fifth, and an empty fifth is left out."),
    gap: fairnessMean.describe("The last fifth's mean estimate less the first's."),
  })
  .meta({ id: "FairnessComparison", description: "Ratings by fifth of poverty or of intake." });

export const fairnessCheck = z
  .object({
    units: z.int().describe("Teachers or schools with a rating. Each counts once, by its most complete one."),
    poverty: fairnessComparison
      .nullable()
      .describe(
        "By the share of students on free or reduced lunch. Null unless 10 units have one, and differ.",
      ),
    intake: fairnessComparison
      .nullable()
      .describe("By students' mean prior score. Null unless 10 units have one, and differ."),
  })
  .meta({ id: "FairnessCheck", description: "Whether ratings follow who is taught." });

export type FairnessMean = z.output<typeof fairnessMean>;
export type FairnessComparison = z.output<typeof fairnessComparison>;
export type FairnessCheck = z.output<typeof fairnessCheck>;
