import * as z from "zod";

const cell = z
  .object({
    subject: z.string().describe("The subject, or the subjects that a composite combines."),
    year: z.int().describe("The year in which the school year ends."),
    grade: z.int().nullable().describe("The grade, or null in a composite."),
    students: z.int().describe("Links between a student and a unit."),
    units: z.int().describe("The teachers or schools that are compared."),
    signal: z.number().describe("Variance of the units' true effects. At 0 or less, estimates are withheld."),
    noise: z.number().describe("The units' mean sampling variance."),
    correctedForTestError: z.boolean().describe("Whether slopes allow for error in the prior scores."),
  })
  .meta({ id: "ComparisonCell", description: "Units that are compared with each other in one year." });

export const annualDetails = z.object({
  cells: z.array(cell).describe("For annual models: each regression's signal and noise."),
});

export type AnnualDetails = z.output<typeof annualDetails>;
export type ComparisonCell = z.output<typeof cell>;
