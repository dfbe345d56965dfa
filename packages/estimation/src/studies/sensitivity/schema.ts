import * as z from "zod";
import { fairnessCheck, growthLevelSchema } from "../../results/fairness.ts";
import {
  createCountField,
  labels,
  meaning,
  missingParts,
  statistic,
  studyUnitKind,
  unitId,
} from "../common/fields.ts";
import { sourceSettings } from "../common/source.ts";

export const sensitivitySettings = z.strictObject({
  ...sourceSettings.pick({ subject: true, unit: true }).shape,
  year: z
    .int()
    .nullable()
    .default(null)
    .describe("Compare this year's annual results. If none: each unit's most complete rating."),
  levelSteps: z
    .int()
    .min(1)
    .max(4)
    .default(1)
    .describe("A rating depends on the model if its level moves this many steps."),
  ceilingSkewness: z.number().max(0).default(-1).describe("A test more skewed than this has a ceiling."),
  ceilingShare: z
    .number()
    .min(0)
    .max(1)
    .default(0.05)
    .describe("So has one with more than this share at its top score."),
  compareCorrection: z
    .boolean()
    .default(true)
    .describe("Fit a run with and without the correction for test error."),
  compareStateModels: z
    .boolean()
    .default(true)
    .describe(
      "Where the study fits its own runs, add the percentile model and, for teachers, the layered model.",
    ),
  listedUnits: z.int().min(0).max(1_000_000).default(1000).describe("The most units to list."),
});

export type SensitivitySettings = z.output<typeof sensitivitySettings>;

const runNumber = (description: string): z.ZodInt =>
  z.int().describe(`${description} Runs are numbered from 1.`);

const comparedRun = z
  .strictObject({
    run: runNumber("This run."),
    label: z.string().describe("Its model, and the settings that are not the defaults."),
    labels,
    units: createCountField("Units with a rating."),
    intake: statistic.nullable().describe("The correlation of its ratings with students' mean prior score."),
    poverty: statistic
      .nullable()
      .describe("Their correlation with the share of students on free or reduced lunch."),
  })
  .meta({ id: "SensitivityRun", description: "One of the runs that are compared." });

export type ComparedRun = z.output<typeof comparedRun>;

const runPair = z
  .strictObject({
    first: runNumber("One run."),
    second: runNumber("The other."),
    rankCorrelation: statistic.describe("Spearman's, over the units that both rate."),
    correlation: statistic.describe("Pearson's."),
    levelChanged: statistic.describe("The share of those units whose growth level differs."),
    levels: z
      .array(
        z
          .strictObject({
            first: growthLevelSchema.describe("The level in the first run."),
            second: growthLevelSchema.describe("The level in the second."),
            units: createCountField("Units with that pair of levels."),
          })
          .meta({ id: "LevelPair", description: "One cell of a table of growth levels." }),
      )
      .describe("Every pair of levels."),
    points: z
      .array(
        z
          .strictObject({
            first: z.number().describe("The estimate in the first run."),
            second: z.number().describe("The estimate in the second."),
          })
          .meta({ id: "EstimatePair", description: "One unit's two estimates." }),
      )
      .describe("Up to 1,000 evenly chosen units, for a scatter plot."),
  })
  .meta({ id: "SensitivityPair", description: "How far two runs agree." });

export type RunPair = z.output<typeof runPair>;

const correctionVariant = z
  .strictObject({
    intake: comparedRun.shape.intake,
    poverty: comparedRun.shape.poverty,
    fairness: fairnessCheck
      .nullable()
      .describe("Its ratings over the most years, by fifth of poverty and of intake."),
  })
  .meta({ id: "CorrectionVariant", description: "A run with, or without, the correction for test error." });

const correctionComparison = z
  .strictObject({
    run: runNumber("The first run whose model has the correction."),
    corrected: correctionVariant.describe("That run with every prior score corrected."),
    uncorrected: correctionVariant.describe("That run with none corrected."),
    rankCorrelation: runPair.shape.rankCorrelation,
    levelChanged: runPair.shape.levelChanged,
  })
  .meta({ id: "CorrectionComparison", description: "What the correction for test error changes." });

export type CorrectionComparison = z.output<typeof correctionComparison>;

const dependentUnit = z
  .strictObject({
    unitId,
    levelSteps: z.int().describe("Steps between its lowest and highest level."),
    ratings: z
      .array(
        z
          .strictObject({
            run: runNumber("The run."),
            estimate: z.number().describe("The unit's estimate in it."),
            percentile: z.number().nullable().describe("Its percentile rank."),
            level: growthLevelSchema.describe("Its growth level."),
          })
          .meta({ id: "RatingInRun", description: "A unit's rating in one run." }),
      )
      .describe("In each run that rates it."),
  })
  .meta({ id: "ModelDependentUnit", description: "A unit whose growth level depends on the run." });

export type DependentUnit = z.output<typeof dependentUnit>;

const testCeiling = z
  .strictObject({
    subject: z.string().describe("The test's subject."),
    year: z.int().describe("Its year."),
    grade: z.int().nullable().describe("Its grade, or null for a test without one."),
    skewness: statistic.describe("Below 0 when scores bunch at the top."),
    topScore: z.number().describe("The highest score that anyone got."),
    shareAtTop: statistic.describe("The share of students who got it."),
    hasCeiling: z.boolean().describe("Whether the whole interval of either figure is past its threshold."),
  })
  .meta({ id: "TestCeiling", description: "Whether a test can show the growth of its best students." });

export type TestCeiling = z.output<typeof testCeiling>;

export const sensitivityResult = z.strictObject({
  meaning,
  unitKind: studyUnitKind,
  runs: z.array(comparedRun).describe("In the order given."),
  pairs: z.array(runPair).describe("Every two runs."),
  dependentShare: statistic
    .nullable()
    .describe("Of units that several runs rate, the share whose level depends on the run."),
  dependentUnits: z
    .array(dependentUnit)
    .describe("Those units, the most dependent first, up to the setting listedUnits."),
  correction: correctionComparison
    .nullable()
    .describe("The results with and without the correction for test error, given compareCorrection."),
  ceilings: z.array(testCeiling).describe("For each test of the runs' subjects."),
  missing: missingParts,
});

export type SensitivityResult = z.output<typeof sensitivityResult>;
