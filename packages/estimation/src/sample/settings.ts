import * as z from "zod";

/** Used as covariates wherever the data holds them. */
export const DEFAULT_COVARIATES = ["gender", "ethnicity", "frl", "ell", "iep", "parent_education"] as const;

export const columnNames = z.array(z.string().min(1)).max(50);

/** The settings that select the outcome rows, common to all models. */
export const subjectSettings = z.strictObject({
  subject: z.string().min(1).default("math").describe("The subject whose scores are the outcome."),
  enrolmentColumns: columnNames
    .default([])
    .describe("Columns of the score file that must say yes for a score to count as an outcome."),
});

export const sampleSettings = subjectSettings.extend({
  otherSubjectPrior: z
    .boolean()
    .default(true)
    .describe("Require and control for the prior score in the other core subject, if the data has one."),
  secondLags: z.boolean().default(false).describe("Also require and control for scores two years earlier."),
  twoYearGrowth: z
    .boolean()
    .default(false)
    .describe("After a year without testing, take prior scores from the year before it, and label the run."),
  addCovariates: columnNames.default([]).describe("Further columns of the score file to control for."),
  removeCovariates: columnNames
    .default([])
    .describe(`Columns not to control for, out of ${DEFAULT_COVARIATES.join(", ")}.`),
});

export type SubjectSettings = z.output<typeof subjectSettings>;
export type SampleSettings = z.output<typeof sampleSettings>;
