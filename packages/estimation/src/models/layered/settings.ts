import * as z from "zod";
import { subjectSettings } from "../../sample/index.ts";
import { maxIterations } from "../common/mixed.ts";
import { reportSettings } from "../report/settings.ts";

export const layeredSettings = subjectSettings.extend({
  jointSubjects: z
    .boolean()
    .default(true)
    .describe("Fit the other core subject's scores and teachers in the same model."),
  persistence: z
    .union([z.number().min(0).max(2), z.literal("estimate")])
    .default(1)
    .describe('The multiplier of earlier teachers\' effects: a number, or "estimate" for one value a lag.'),
  minStudents: z
    .int()
    .min(1)
    .default(10)
    .describe("The fewest scored students that a teacher needs in a grade and year."),
  maxIterations,
  ...reportSettings.shape,
});

export type LayeredSettings = z.output<typeof layeredSettings>;
