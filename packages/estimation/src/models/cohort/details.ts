import * as z from "zod";
import { varianceComponent } from "../../results/summary.ts";

const projection = z
  .object({
    cohorts: z.int().describe("Cohorts that a school's figure would rest on."),
    students: z.number().describe("Students in each of them."),
    observedSize: z.boolean().describe("Whether that is the mean size in the data."),
    g: z.number().describe("Reliability of schools' ranks."),
    phi: z.number().describe("Reliability of schools' levels."),
  })
  .meta({ id: "ReliabilityProjection", description: "One point of the decision study." });

const generalizability = z
  .object({
    g: z.number().describe("Reliability of schools' ranks."),
    phi: z.number().describe("Reliability of schools' levels."),
    cohorts: z.int().describe("Cohorts in the data."),
    students: z.number().describe("Students in a school's cohort, on average."),
    target: z.number().describe("The reliability to reach."),
    cohortsForG: z.int().nullable().describe("The fewest cohorts with which G reaches it; null if none do."),
    cohortsForPhi: z.int().nullable().describe("The same for Φ."),
    decisionStudy: z.array(projection).describe("G and Φ with other numbers of cohorts and students."),
  })
  .meta({ id: "Generalizability", description: "How far schools' effects carry over to other cohorts." });

const cohortFit = z
  .object({
    year: z.int().describe("The cohort's final year."),
    students: z.int().describe("Its students."),
    schools: z.int().describe("Their schools."),
    variances: z.array(varianceComponent).describe("The variance components of its own model."),
  })
  .meta({ id: "CohortFit", description: "The model of one cohort." });

const quartileChange = z
  .object({
    between: z
      .enum(["cohorts", "subjects"])
      .meta({ id: "QuartileComparison", description: "What differs between two rankings." })
      .describe("Successive cohorts in one subject, or two subjects in one cohort."),
    fromSubject: z.string().describe("The subject of the first ranking."),
    fromYear: z.int().describe("The cohort of the first ranking."),
    toSubject: z.string().describe("The subject of the second ranking."),
    toYear: z.int().describe("The cohort of the second ranking."),
    schools: z.int().describe("Schools in both rankings."),
    moved: z.array(z.int()).describe("How many of them moved by 0, 1, 2 and 3 quartiles."),
    correlation: z.number().describe("Correlation of the two sets of estimates."),
  })
  .meta({ id: "QuartileChange", description: "How schools' quartiles differ between two rankings." });

export const cohortDetails = z.object({
  generalizability: generalizability.nullable().describe("For the cohort model, given two cohorts."),
  cohorts: z.array(cohortFit).describe("For the cohort model: each cohort's own fit."),
  quartileChanges: z.array(quartileChange).describe("For the cohort model."),
});

export type CohortDetails = z.output<typeof cohortDetails>;
export type Generalizability = z.output<typeof generalizability>;
export type QuartileChange = z.output<typeof quartileChange>;
