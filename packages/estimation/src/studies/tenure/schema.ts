import * as z from "zod";
import {
  bounds,
  createCountField,
  fTest,
  labels,
  studiedSubject,
  meaning,
  missingParts,
  statistic,
  studyUnitKind,
} from "../common/fields.ts";
import { sourceSettings } from "../common/source.ts";
import { splitMethod, splitSettings, varianceSplit } from "../persistence/split.ts";

const share = z.number().min(0.001).max(0.99);
const years = z.int().min(1).max(10);

export const tenureSettings = z.strictObject({
  ...sourceSettings.omit({ unit: true }).shape,
  cut: share.default(0.25).describe("The share of teachers, from the lowest estimate up, who are removed."),
  window: years.default(2).describe("The years of estimates on which that decision rests."),
  otherCuts: z
    .array(share)
    .max(50)
    .default([0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5])
    .describe("Further cuts to work out, for a curve."),
  otherWindows: z.array(years).max(10).default([1, 2, 3]).describe("Further windows for the expected gains."),
  horizons: z
    .array(z.int().min(1).max(40))
    .min(1)
    .max(10)
    .default([1, 2, 3, 5, 10])
    .describe("Years after the decision at which the gain is given."),
  yearsToTenure: z
    .int()
    .min(1)
    .max(20)
    .default(4)
    .describe("Experience that brings tenure, where no column tenured says."),
  experienceBands: z
    .array(z.int().min(0).max(60))
    .min(1)
    .max(30)
    .default([0, 2, 4, 6, 10])
    .describe("The years of experience at which each band of the regressions starts."),
  credentials: z
    .array(z.string().min(1))
    .max(50)
    .nullable()
    .default(null)
    .describe(
      "Columns of the teachers file to use beside experience. If none: each that is a number or has up to 12 categories.",
    ),
  correctRegressions: z
    .boolean()
    .default(true)
    .describe("Correct the regressions of achievement for error in prior scores, as the run does."),
  achievementBins: z
    .int()
    .min(2)
    .max(100)
    .default(100)
    .describe(
      "The most bins of achievement for the prediction errors. Each holds about 40 students or more.",
    ),
  assignmentTestLevel: z
    .number()
    .gt(0)
    .lt(1)
    .default(0.05)
    .describe("A school's year fails a test of random assignment at a p-value below this."),
  ...splitSettings,
});

export type TenureSettings = z.output<typeof tenureSettings>;

const cut = z.number().describe("The share of teachers who are removed.");

const expectedGain = z
  .strictObject({
    method: splitMethod,
    window: z.int().describe("The years of estimates on which the decision rests."),
    cut,
    gains: z
      .array(
        z
          .strictObject({
            years: z.int().describe("Years after the decision."),
            gain: statistic.describe("The mean true effect of those who are kept, less that of all."),
          })
          .meta({ id: "GainAtHorizon", description: "The gain, in standard deviations of student scores." }),
      )
      .describe("At each horizon."),
    wronglyRemoved: statistic.describe(
      "The share of those removed whose persistent effect is above the cut.",
    ),
    wronglyRemovedInWindow: statistic.describe(
      "The share whose true effect in the window itself was above it.",
    ),
  })
  .meta({
    id: "ExpectedTenureGain",
    description: "What one rule would do, if effects are normally distributed.",
  });

export type ExpectedGain = z.output<typeof expectedGain>;

const replayedCut = z
  .strictObject({
    cut,
    kept: statistic.describe("The mean later effect of those who would be kept."),
    removed: statistic.describe("That of those who would be removed."),
    gain: statistic.describe("The mean of those kept, less the mean of all."),
    gainWithReplacement: statistic.describe("The same, when novices take the removed teachers' places."),
    removedByBin: z
      .array(z.int())
      .describe("Removed teachers in each bin of later effect. The rest are kept."),
  })
  .meta({ id: "ReplayedCut", description: "One cut, applied to teachers who in fact all stayed." });

export type ReplayedCut = z.output<typeof replayedCut>;

const replay = z
  .strictObject({
    all: statistic.describe(
      "The mean effect in the first tenured year, of teachers also seen in their first years.",
    ),
    novices: statistic.describe("The mean effect of all teachers in their first two years."),
    binEdges: z.array(z.number()).describe("Edges of the bins of later effect: one more than the bins."),
    allByBin: z.array(z.int()).describe("Teachers in each bin."),
    cuts: z.array(replayedCut).describe("Each cut that leaves at least three teachers on either side."),
  })
  .meta({ id: "TenureReplay", description: "The rule replayed on observed teachers." });

export type Replay = z.output<typeof replay>;

const regressionSample = z
  .enum(["all", "tenured", "two-lags", "new-principal", "random-assignment"])
  .meta({ id: "AchievementSample", description: "All teachers, tenured ones, or a robustness sample." });

const regression = z
  .strictObject({
    sample: regressionSample,
    predictors: z
      .enum(["credentials", "estimates", "both"])
      .meta({ id: "AchievementPredictors", description: "What is known of the teacher." }),
    coefficients: z
      .array(
        z
          .strictObject({
            term: z
              .string()
              .describe("A credential, or an earlier estimate in standard deviations of those."),
            estimate: z.number().describe("In standard deviations of student scores."),
            se: z.number().describe("Its standard error, clustered by teacher."),
            ...bounds,
          })
          .meta({ id: "TeacherCoefficient", description: "What one fact about teachers predicts." }),
      )
      .describe("The teacher terms. Prior scores, covariates and tests are controlled for."),
    credentialsTest: fTest.nullable().describe("That no credential matters."),
    estimatesTest: fTest.nullable().describe("That no earlier estimate matters."),
    rSquared: z.number().describe("The share of the variance of scores that is explained."),
    teachers: createCountField("Teachers in the regression."),
    students: createCountField("Scores in the regression."),
  })
  .meta({
    id: "AchievementRegression",
    description: "Students' scores regressed on facts about their teacher.",
  });

export type AchievementRegression = z.output<typeof regression>;

const predictionErrors = z
  .strictObject({
    sample: regressionSample,
    year: z.int().describe("The year that is predicted from the earlier ones."),
    credentials: statistic.describe("The mean absolute error when credentials are used."),
    estimates: statistic.describe("The same when earlier estimates are used."),
    advantage: statistic.describe("The first less the second: above 0, estimates predict better."),
    bins: z
      .array(
        z
          .strictObject({
            percentile: z.number().describe("The highest percentile of actual achievement in the bin."),
            students: createCountField("Scores in the bin."),
            credentials: z.number().describe("The mean absolute error with credentials."),
            estimates: z.number().describe("The mean absolute error with earlier estimates."),
          })
          .meta({ id: "PredictionErrorBin", description: "Errors at one level of achievement." }),
      )
      .describe("From the lowest achievement up."),
  })
  .meta({ id: "PredictionErrors", description: "Out-of-sample errors in predicting students' scores." });

export type PredictionErrors = z.output<typeof predictionErrors>;

const description = z
  .strictObject({
    group: z.enum(["all-students", "sample-students", "teachers"]).meta({
      id: "DescribedGroup",
      description: "All scored students, those in the run, or the last year's rated teachers.",
    }),
    term: z.string().describe("A number, or one category of a column."),
    mean: statistic.describe("Its mean, or the category's share."),
    sd: z.number().describe("Its standard deviation."),
  })
  .meta({
    id: "SampleDescription",
    description: "One characteristic of the students or teachers who were studied.",
  });

export type Description = z.output<typeof description>;

export const tenureResult = z.strictObject({
  meaning,
  unitKind: studyUnitKind,
  subject: studiedSubject,
  labels,
  cut: z.number().describe("The chosen cut."),
  window: z.int().describe("The chosen window."),
  descriptions: z.array(description).describe("Who is in the sample, beside all who were tested."),
  splits: z.array(varianceSplit).describe("The variance components and reliabilities, by each method."),
  expected: z.array(expectedGain).describe("By method, window and cut."),
  replay: replay.nullable().describe("At the chosen window."),
  regressions: z
    .array(regression)
    .describe("For all teachers on last year's estimates, and tenured ones on their first years'."),
  predictionErrors: predictionErrors
    .nullable()
    .describe("For tenured teachers, or for all if those are too few."),
  robustness: z
    .array(regression)
    .describe("The regression on both kinds of predictor, where sorting should matter less."),
  missing: missingParts,
});

export type TenureResult = z.output<typeof tenureResult>;
