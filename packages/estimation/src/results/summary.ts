import * as z from "zod";
import { fairnessCheck } from "./fairness.ts";

export const varianceComponent = z
  .object({
    name: z.string().describe("The source of variation."),
    variance: z.number().describe("In squared standard deviations of student scores."),
    share: z.number().nullable().describe("Its share of the total, where the components add up to one."),
  })
  .meta({ id: "VarianceComponent", description: "One source of variation in scores." });

const coefficient = z
  .object({
    term: z.string().describe("The term's name."),
    subject: z.string().describe("The subject of the scores that it predicts."),
    year: z.int().nullable().describe("The year of the regression, where there are several."),
    grade: z.int().nullable().describe("The grade of the regression, where there are several."),
    estimate: z.number().describe("The coefficient."),
    se: z.number().describe("Its standard error."),
  })
  .meta({ id: "Coefficient", description: "A fixed term's coefficient." });

const testError = z
  .object({
    subject: z.string().describe("The test's subject."),
    grade: z.int().nullable().describe("Its grade, or null for a test without one."),
    year: z.int().describe("The year in which it was taken."),
    variance: z.number().describe("The error variance that was used, in squared standard deviations."),
    reliability: z.number().describe("1 less that variance."),
    source: z
      .enum(["stated", "csem", "estimated", "nearest-grade", "assumed", "none"])
      .meta({ id: "TestErrorSource", description: "Where a test's error variance came from." })
      .describe("Where the variance came from. With `none`, the test was not corrected for."),
  })
  .meta({ id: "TestError", description: "The measurement error of one test that serves as a prior score." });

const residualBin = z
  .object({
    priorScore: z.number().describe("The mean standardised prior score."),
    students: z.int().describe("Scores in the band."),
    growth: z.number().describe("The mean of actual less predicted score."),
  })
  .meta({ id: "ResidualBin", description: "Scores whose prior scores lie in one band." });

const diagnostics = z
  .object({
    scores: z.int().describe("Scores that the estimates rest on."),
    units: z.int().describe("Teachers or schools with an estimate."),
    explainedShare: z.number().nullable().describe("Share of the scores' variance that predictions explain."),
    meanReliability: z.number().nullable().describe("Over all estimates."),
    intakeCorrelation: z
      .number()
      .nullable()
      .describe("Correlation of estimates with their students' mean prior score."),
    residualsByPriorScore: z
      .array(residualBin)
      .describe(
        "A bend shows a ceiling, floor or poor fit. With the correction for test error, a straight falling line is expected.",
      ),
  })
  .meta({ id: "ModelDiagnostics", description: "Checks on how well a model fits." });

/** The fields that every model's summary has. Each model adds its own `details`. */
export const commonSummary = z.object({
  converged: z.boolean().describe("Whether the fit reached its optimum. If not, it cannot be published."),
  singular: z.boolean().describe("Whether a variance is at zero."),
  labels: z.array(z.string()).describe("What must be shown with every estimate, such as 'classroom effect'."),
  notes: z.array(z.string()).describe("What the run could not do, and why."),
  droppedTerms: z.array(z.string()).describe("Constant and collinear terms that were left out."),
  variances: z.array(varianceComponent).describe("The variance components."),
  windowYears: z.int().nullable().describe("The school years that a multi-year rating covers. Null for all."),
  coefficients: z.array(coefficient).describe("The fixed terms."),
  objective: z.number().nullable().describe("−2 restricted log likelihood, for a mixed model."),
  testErrors: z.array(testError).describe("Each prior test's error variance, and its source."),
  fairness: fairnessCheck
    .nullable()
    .describe("Ratings by fifth of poverty and of intake. Null for a run of version 0.1.0."),
  diagnostics: diagnostics.describe("Checks on the fit."),
});

export type ModelSummary = z.output<typeof commonSummary>;
export type VarianceComponent = z.output<typeof varianceComponent>;
export type Coefficient = z.output<typeof coefficient>;
export type TestError = z.output<typeof testError>;
export type ModelDiagnostics = z.output<typeof diagnostics>;
