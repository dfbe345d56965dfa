import * as z from "zod";
import { annualDetails } from "../annual/details.ts";

const priorDecile = z
  .object({
    decile: z.int().describe("From 1 for the lowest prior scores to 10. Equal scores share a decile."),
    students: z.int().describe("Its students."),
    medianSgp: z.number().describe("Their median growth percentile: near 50 where the regressions fit."),
    shares: z
      .array(z.number())
      .describe("The shares with percentiles 1–9, 10–19, …, 90–99: each near 0.1 where the regressions fit."),
  })
  .meta({
    id: "PriorDecile",
    description: "The growth percentiles of one tenth of students by prior score.",
  });

const percentileTest = z
  .object({
    year: z.int().describe("The year in which the school year ends."),
    grade: z.int().nullable().describe("The grade, or null for a test with none."),
    students: z.int().describe("Students with a percentile."),
    studentsByOrder: z
      .array(z.int())
      .describe("How many are conditioned on one earlier score, on two, and so on."),
    atFloor: z.int().describe("Students with the lowest score."),
    atCeiling: z.int().describe("Students with the highest score."),
    deciles: z.array(priorDecile).describe("Goodness of fit."),
  })
  .meta({ id: "PercentileTest", description: "The growth percentiles of one test." });

export const percentileDetails = annualDetails.extend({
  percentileTests: z.array(percentileTest).describe("For percentile models: each test's goodness of fit."),
});

export type PercentileDetails = z.output<typeof percentileDetails>;
export type PercentileTest = z.output<typeof percentileTest>;
