import * as z from "zod";
import { subjectSettings } from "../../sample/index.ts";
import { testErrorSettings } from "../../test-error/index.ts";
import { maxIterations } from "../common/mixed.ts";
import { reportSettings } from "../report/settings.ts";

export const cohortSettings = subjectSettings.extend({
  firstGrade: z.int().min(-1).max(10).default(3).describe("The first of the three successive grades."),
  targetReliability: z.number().gt(0).lt(1).default(0.9).describe("What the decision study must reach."),
  projectedCohorts: z.int().min(1).max(50).default(10).describe("The most cohorts that it projects to."),
  projectedStudents: z
    .array(z.int().min(1))
    .max(20)
    .default([10, 25, 50, 100, 200])
    .describe("The cohort sizes that it projects to, beside the mean size in the data."),
  compareSubjects: z
    .boolean()
    .default(true)
    .describe("Also fit each cohort in the other core subject, to report quartile changes between the two."),
  maxIterations,
  ...testErrorSettings.shape,
  ...reportSettings.shape,
});

export type CohortSettings = z.output<typeof cohortSettings>;
