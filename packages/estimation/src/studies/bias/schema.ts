import * as z from "zod";
import { columnNames } from "../../sample/index.ts";
import { fTest, labels, meaning, missingParts, slope, studiedSubject } from "../common/fields.ts";
import { sourceSettings } from "../common/source.ts";

export const biasSettings = z.strictObject({
  subject: sourceSettings.shape.subject,
  correctTestError: z
    .boolean()
    .default(true)
    .describe("Correct the forecasts for error in prior scores, unless a given run does not."),
  leftOut: columnNames
    .nullable()
    .default(null)
    .describe(
      "Covariates that the balance test hides from the model. If none: ethnicity, frl and parent_education.",
    ),
  unforecastTeachers: z
    .enum(["average", "drop"])
    .meta({
      id: "UnforecastTeachers",
      description: "What the switching test does with a teacher who has no other year.",
    })
    .default("average")
    .describe("Take them for average teachers, or drop their classes. Dropping can hide sorting."),
  tolerance: z
    .number()
    .min(0)
    .max(1)
    .default(0.05)
    .describe("Forecast bias up to this is not counted as a finding."),
  mostUnseenBias: z
    .number()
    .positive()
    .default(0.5)
    .describe(
      "The verdict is inconclusive while the switching test's interval leaves room for more bias than this.",
    ),
});

export type BiasSettings = z.output<typeof biasSettings>;

const balance = z
  .strictObject({
    leftOut: z.array(z.string()).describe("The covariates that the model was refitted without."),
    predictedScore: slope.describe(
      "The part of scores that they predict, on that model's forecast: the bias from omitting them.",
    ),
    covariates: z
      .array(
        z
          .strictObject({
            term: z.string().describe("A category of a left-out covariate, or a left-out number."),
            balance: slope.describe("What the model's controls leave of it, on the forecast. 0 is balance."),
          })
          .meta({
            id: "CovariateBalance",
            description: "Whether one kind of student gets the higher-rated teachers.",
          }),
      )
      .describe("Each left-out term."),
  })
  .meta({
    id: "BalanceTest",
    description: "Balance on facts about students that were fixed before the year began.",
  });

export type Balance = z.output<typeof balance>;

const laggedTests = z
  .strictObject({
    plain: slope.describe("Students' residual gains last year, on the forecast for this year's teacher."),
    adjusted: slope.describe("The same, less the part that a school's whole cohort shared last year."),
    leaveThreeOut: slope
      .nullable()
      .describe("The plain test on a forecast that omits this year and the two before."),
    teacherEffects: fTest.describe(
      "That lagged gains do not differ by teacher and year, ignoring shared shocks.",
    ),
    teacherEffectsWithinSchool: fTest
      .nullable()
      .describe("The same, among teachers of one school, grade and year."),
  })
  .meta({
    id: "LaggedScoreTests",
    description: "Tests on earlier gains. They can reject estimates that are unbiased.",
  });

export type LaggedTests = z.output<typeof laggedTests>;

export const biasResult = z.strictObject({
  meaning,
  subject: studiedSubject,
  labels,
  verdict: z
    .enum(["biased", "no-bias-found", "inconclusive"])
    .meta({ id: "BiasVerdict", description: "Whether a test finds more forecast bias than the tolerance." })
    .describe(
      "From the forecast and switching tests. Inconclusive if switching is missing or too imprecise.",
    ),
  forecast: slope
    .nullable()
    .describe("Residual scores on the forecast from the teacher's other years. 1 is unbiased."),
  switching: slope
    .nullable()
    .describe("The change in a school-grade's mean score on that in its mean forecast. 1 is unbiased."),
  switchingGrowth: slope
    .nullable()
    .describe(
      "The same for the change in mean residual score: more precise, but it relies on the model's controls.",
    ),
  clusteredBy: z
    .enum(["school", "teacher"])
    .meta({ id: "BiasClusters", description: "What errors are clustered by." })
    .nullable()
    .describe("Schools, or teachers (and school-grades for switching) where schools are few."),
  balance: balance.nullable().describe("On covariates left out of the model."),
  lagged: laggedTests.nullable().describe("Shown for comparison. The verdict does not use them."),
  missing: missingParts,
});

export type BiasResult = z.output<typeof biasResult>;
