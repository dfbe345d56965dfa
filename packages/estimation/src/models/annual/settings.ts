import * as z from "zod";
import { priorScoreSettings } from "../../expected-scores/index.ts";
import { sampleSettings } from "../../sample/index.ts";
import { scoreTrackingSettings, testErrorSettings } from "../../test-error/index.ts";
import { reportSettings } from "../report/settings.ts";

export const schoolYearSettings = sampleSettings.extend({
  ...priorScoreSettings.shape,
  minStudents: z
    .int()
    .min(2)
    .default(10)
    .describe("The fewest students that a unit needs in a grade and year."),
  maxStudents: z
    .int()
    .min(2)
    .nullable()
    .default(null)
    .describe("The most that it may have; null for no limit."),
  minUnits: z.int().min(2).default(2).describe("The fewest such units that a grade and year needs."),
  windowYears: z
    .int()
    .min(1)
    .max(100)
    .nullable()
    .default(null)
    .describe("The school years that a multi-year rating covers, ending with its own; null for all."),
  ...testErrorSettings.shape,
  ...reportSettings.shape,
});

export const teacherYearSettings = schoolYearSettings.extend({
  ...scoreTrackingSettings.shape,
  soleTeachers: z.boolean().default(false).describe("Count only students who had exactly one teacher."),
});

export type AnnualSettings = z.output<typeof schoolYearSettings> & {
  readonly soleTeachers?: boolean;
  readonly detectScoreTracking?: boolean;
};
