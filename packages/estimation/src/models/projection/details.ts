import * as z from "zod";

const achievementLevel = z
  .object({
    name: z.string().describe("Its name."),
    score: z.number().describe("The lowest score at this level."),
  })
  .meta({ id: "AchievementLevel", description: "One achievement level of a test." });

const projectionTarget = z
  .object({
    grade: z.int().nullable().describe("The test's grade, or null for a test with none."),
    cutScore: z.number().describe("The score to reach."),
    level: z.string().nullable().describe("The level that starts at `cutScore`, if a level set it."),
    levels: z.array(achievementLevel).describe("The test's levels, from the lowest."),
    students: z.int().describe("Students with a projection to it."),
    expectedShare: z.number().describe("Their mean probability: the share expected to reach the cut score."),
  })
  .meta({ id: "ProjectionTarget", description: "A test that students are projected to." });

const calibrationBin = z
  .object({
    tenth: z.int().describe("From 1, for probabilities under 0.1, to 10."),
    students: z.int().describe("Students with such a probability."),
    predicted: z.number().describe("Their mean probability."),
    observed: z.number().describe("The share who reached the cut score."),
  })
  .meta({
    id: "CalibrationBin",
    description: "The projections in one tenth of probability, and what happened.",
  });

const calibration = z
  .object({
    year: z.int().describe("The year that was held out."),
    students: z.int().describe("The projections that were checked."),
    brierScore: z
      .number()
      .describe("The mean squared difference of probability and outcome. Lower is better."),
    baseRateBrierScore: z.number().describe("The same, had every student been given the overall share."),
    bins: z.array(calibrationBin).describe("By tenth of probability."),
  })
  .meta({
    id: "ProjectionCalibration",
    description: "Projections made without the latest year, against its scores.",
  });

export const projectionDetails = z.object({
  projection: z
    .object({
      year: z.int().describe("The latest year, whose students are projected."),
      targets: z.array(projectionTarget).describe("The tests that they are projected to."),
      calibration: calibration.nullable().describe("Null if the data has too few years to hold one out."),
    })
    .meta({
      id: "ProjectionSummary",
      description: "What a projection run found, apart from each student's result.",
    })
    .nullable()
    .describe("For a projection run: its targets and calibration."),
});

export type ProjectionDetails = z.output<typeof projectionDetails>;
export type ProjectionTarget = z.output<typeof projectionTarget>;
export type AchievementLevel = z.output<typeof achievementLevel>;
export type Calibration = z.output<typeof calibration>;
