import * as z from "zod";
import { createClassSettings, sampleSettings } from "../../sample/index.ts";
import { scoreTrackingSettings, testErrorSettings } from "../../test-error/index.ts";
import { reportSettings } from "../report/settings.ts";

export const driftSettings = sampleSettings.extend({
  ...createClassSettings({ minStudents: 1, excludeSpecialEducation: false }),
  lagLimit: z.int().min(1).max(50).default(7).describe("Longer lags reuse the covariance at this one."),
  minPairs: z
    .int()
    .min(2)
    .default(30)
    .describe("The fewest pairs of teacher-years from which a lag's covariance is estimated."),
  leaveOut: z
    .int()
    .min(1)
    .max(3)
    .default(1)
    .describe("Years that a forecast leaves out: its own, and those just before it."),
  ...testErrorSettings.shape,
  ...scoreTrackingSettings.shape,
  ...reportSettings.shape,
});

export type DriftSettings = z.output<typeof driftSettings>;
