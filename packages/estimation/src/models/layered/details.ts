import * as z from "zod";

const layerVariance = z
  .object({
    subject: z.string().describe("The subject taught."),
    grade: z.int().describe("The grade taught."),
    teachers: z.int().describe("The teachers of the cohort in that subject and grade."),
    variance: z.number().describe("The variance of their effects."),
  })
  .meta({ id: "LayerVariance", description: "One subject and grade of a cohort's teachers." });

const layeredCohort = z
  .object({
    firstYear: z.int().describe("The year of the cohort's first test."),
    firstGrade: z.int().describe("Its grade in that year."),
    students: z.int().describe("Its students with any score."),
    objective: z.number().describe("−2 restricted log likelihood."),
    converged: z.boolean().describe("Whether the fit reached its optimum."),
    persistence: z.array(z.number()).describe("The multiplier of a teacher's effect after 1, 2, … years."),
    variances: z.array(layerVariance).describe("The variances of teachers' effects."),
  })
  .meta({ id: "LayeredCohort", description: "The layered model of one cohort." });

export const layeredDetails = z.object({
  layeredCohorts: z.array(layeredCohort).describe("For the layered model: each cohort's fit."),
});

export type LayeredDetails = z.output<typeof layeredDetails>;
