import * as z from "zod";
import { createClassSettings, columnNames, sampleSettings } from "../../sample/index.ts";
import { maxIterations } from "../common/mixed.ts";
import { reportSettings } from "../report/settings.ts";

export const hlmSettings = sampleSettings.extend({
  ...createClassSettings({ minStudents: 5, excludeSpecialEducation: true }),
  peerMeans: z
    .boolean()
    .default(true)
    .describe("Control for the means of prior scores and covariates in the class and in the school's year."),
  teacherCharacteristics: columnNames
    .default([])
    .describe("Columns of the teacher file to add as terms. Estimates are then net of them."),
  experienceBands: z
    .array(z.int().min(1))
    .max(50)
    .default([1, 2, 3, 4, 10])
    .describe("Years at which a new band of an experience column starts. With none, experience is a number."),
  fixedEffects: z
    .enum(["none", "school", "teacher"])
    .meta({ id: "FixedEffects", description: "The units that each get a fixed intercept." })
    .default("none")
    .describe('"school" compares within schools; "teacher" within teachers, as for returns to experience.'),
  maxIterations,
  ...reportSettings.shape,
});

export type HlmSettings = z.output<typeof hlmSettings>;
