import * as z from "zod";
import { createCountField, fTest, meaning, slope, statistic } from "../common/fields.ts";

const createSdSetting = (value: number, of: string): z.ZodDefault<z.ZodNumber> =>
  z.number().min(0).max(10).default(value).describe(`Standard deviation of ${of}.`);

const createCorrelationSetting = (value: number, description: string): z.ZodDefault<z.ZodNumber> =>
  z.number().min(0).max(1).default(value).describe(description);

export const biasLabSettings = z.strictObject({
  seed: z.int32().default(1).describe("The same seed and settings give the same result."),
  schools: z.int().min(10).max(20_000).default(2000).describe("Simulated schools."),
  tracksPerSchool: z.int().min(1).max(20).default(5).describe("Tracks, such as honours, in a school."),
  teachersPerTrack: z.int().min(1).max(20).default(4).describe("Teachers of one grade in a track."),
  classesPerTeacher: z.int().min(1).max(10).default(4).describe("Classes that a teacher has in a year."),
  classSize: z.int().min(2).max(60).default(25).describe("Students in a class."),
  abilitySd: createSdSetting(0.88, "students' ability"),
  trendSd: createSdSetting(0.15, "students' own yearly growth"),
  teacherSd: z.number().min(0.001).max(10).default(0.1).describe("Standard deviation of teachers' effects."),
  classShockSd: createSdSetting(0.08, "the shock that a class shares"),
  trackShockSd: createSdSetting(0.06, "the shock that a track shares in a year"),
  studentShockSd: z
    .number()
    .min(0.001)
    .max(10)
    .default(0.42)
    .describe("Standard deviation of a student's shock on one test. The paper does not give it."),
  sortingOnLevel: createCorrelationSetting(
    0.25,
    "Correlation of students' ability with their teacher's effect.",
  ),
  sortingOnTrend: createCorrelationSetting(
    0,
    "Correlation of students' own growth with their teacher's effect.",
  ),
  sweepTo: createCorrelationSetting(0.25, "The most sorting on trend that the sweeps reach."),
  sweepPoints: z.int().min(2).max(21).default(6).describe("Degrees of sorting in each sweep."),
  gradeCorrelation: createCorrelationSetting(
    0.67,
    "Correlation of a track's shocks across grades, in the second sweep.",
  ),
  serialCorrelation: createCorrelationSetting(
    0.4,
    "Correlation of a track's shocks across years, in the third sweep.",
  ),
});

export type BiasLabSettings = z.output<typeof biasLabSettings>;

const sweepPoint = z
  .strictObject({
    sorting: z.number().describe("Correlation of students' own growth with their teacher's effect."),
    trueBias: statistic.describe("1 less the slope of true effects on value-added."),
    plain: statistic.describe("The slope of lagged gains on value-added."),
    adjusted: statistic.describe("The same, less what a shock common to all grades would add."),
    leaveThreeOut: statistic.describe("The slope when value-added omits the year and the two before it."),
  })
  .meta({ id: "BiasSweepPoint", description: "True forecast bias beside three lagged-score tests of it." });

export type SweepPoint = z.output<typeof sweepPoint>;

const sweep = z
  .strictObject({
    shocks: z
      .enum(["common", "imperfect", "serial"])
      .meta({ id: "TrackShockKind", description: "How a track's shocks relate across grades and years." }),
    gradeCorrelation: z.number().describe("Correlation of a track's shocks across grades."),
    serialCorrelation: z.number().describe("Correlation of a track's shocks from one year to the next."),
    meaning,
    points: z.array(sweepPoint).describe("From no sorting to the most."),
  })
  .meta({ id: "BiasSweep", description: "The tests of bias as sorting on growth rises." });

export type Sweep = z.output<typeof sweep>;

const comparison = z
  .strictObject({
    figure: z.string().describe("What is measured."),
    ours: z.number().describe("This simulation's value."),
    paper: z.number().describe("The published value, at the default settings."),
    paperSe: z.number().nullable().describe("Its published standard error."),
    theory: z.number().nullable().describe("The exact value at these settings, where a formula gives it."),
  })
  .meta({ id: "BiasLabComparison", description: "One of our figures beside the paper's." });

export const biasLabResult = z.strictObject({
  meaning,
  teachers: createCountField("Simulated teachers."),
  studentsPerYear: createCountField("Simulated students in each year."),
  randomized: slope.describe("Gains under random assignment, on value-added. 1 means no bias."),
  laggedGain: slope.describe("Lagged gains of the next year's students, on value-added."),
  laggedGainTrueEffect: slope.describe("The same lagged gains, on the teacher's true effect."),
  laggedScore: slope.describe("Those students' prior scores on value-added, which sorting on level raises."),
  forecast: slope.describe("Gains in a year that shares no shock with the estimate, on value-added."),
  forecastControllingLaggedGain: slope.describe("The forecast with each student's lagged gain held fixed."),
  teacherEffectsOnLaggedGain: fTest.describe("The naive test that lagged gains do not differ by teacher."),
  comparisons: z.array(comparison).describe("These figures beside the paper's."),
  sweeps: z.array(sweep).describe("With common, imperfectly correlated and serially correlated shocks."),
});

export type BiasLabResult = z.output<typeof biasLabResult>;
