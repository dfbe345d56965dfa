import * as z from "zod";
import { sampleSettings, subjectSettings } from "../../sample/index.ts";
import { schoolYearSettings, teacherYearSettings } from "../annual/settings.ts";
import { reportSettings } from "../report/settings.ts";

const priorTest = z
  .strictObject({
    subject: z.string().min(1).describe("The test's subject."),
    grade: z.int().nullable().default(null).describe("Its grade; null for any, or for a test with none."),
  })
  .meta({ id: "PriorTest", description: "A test that may precede a course." });

export const schoolPercentileSettings = subjectSettings.extend({
  maxOrder: z
    .int()
    .min(1)
    .max(5)
    .default(2)
    .describe("The most earlier scores that a percentile is conditioned on."),
  priorTests: z
    .array(priorTest)
    .max(50)
    .default([])
    .describe("For a course: the tests that may precede it. A student's first match a year earlier is used."),
  baselineYears: z
    .array(z.int())
    .max(50)
    .default([])
    .describe("Take every year's percentiles from these years' pooled regressions. If empty, from its own."),
  minCohort: z
    .int()
    .min(30)
    .default(100)
    .describe("The fewest students that a regression needs. Below it, fewer earlier scores are used."),
  twoYearGrowth: sampleSettings.shape.twoYearGrowth,
  ...schoolYearSettings.pick({ minStudents: true, maxStudents: true, minUnits: true }).shape,
  ...reportSettings.shape,
});

export const teacherPercentileSettings = schoolPercentileSettings.extend({
  soleTeachers: teacherYearSettings.shape.soleTeachers,
});

export type PercentileSettings = z.output<typeof schoolPercentileSettings>;
