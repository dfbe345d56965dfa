import { OUTLOOKS, projectionDetails, projectionSettings } from "@chalkline/estimation/internal";
import * as z from "zod";
import { createOutputType } from "../../platform/graphql/zod-types.ts";

const projectionRun = z.object({
  runId: z.string().describe("The run's id."),
  subject: z.string().describe("The subject of the tests that students are projected to."),
  simulated: z.boolean().describe("Whether its data is simulated."),
  likelyFrom: z.number().describe(projectionSettings.shape.likelyFrom.description ?? ""),
  unlikelyBelow: z.number().describe(projectionSettings.shape.unlikelyBelow.description ?? ""),
  summary: projectionDetails.shape.projection.unwrap().describe("Its targets and calibration."),
});

export type ProjectionRun = z.output<typeof projectionRun>;
export const ProjectionRun = createOutputType(
  projectionRun,
  "ProjectionRun",
  "A finished run of students' projections.",
);

const historyScore = z
  .object({
    subject: z.string().describe("The test's subject."),
    year: z.int().describe("The year in which the school year ends."),
    grade: z.int().nullable().describe("The grade, or null for a test with none."),
    score: z.number().describe("In scale-score points."),
  })
  .meta({ id: "HistoryScore", description: "One of a student's scores." });

export const StudentProjection = createOutputType(
  z.object({
    studentId: z
      .string()
      .describe("The id in the input files, or a pseudonym for researchers and reviewers."),
    grade: z.int().describe("The student's grade in the latest year."),
    targetGrade: z.int().nullable().describe("The grade of the later test, or null for a test with none."),
    projectedScore: z.number().describe("The median of the scores that the student may get on it."),
    se: z.number().describe("The standard error of `projectedScore`, in scale-score points."),
    cutScore: z.number().describe("The score to reach."),
    probability: z.number().describe("The probability of reaching `cutScore`."),
    outlook: z
      .enum(OUTLOOKS)
      .meta({ id: "Outlook", description: "How likely a student is to reach the cut score." })
      .describe("`probability`, cut at the run's `likelyFrom` and `unlikelyBelow`."),
    nextLevel: z
      .string()
      .nullable()
      .describe("The achievement level above the student's present one, or the top one."),
    nextLevelProbability: z.number().nullable().describe("The probability of reaching `nextLevel`."),
    history: z.array(historyScore).describe("The student's valid scores in every subject, oldest first."),
  }),
  "StudentProjection",
  "One student's chance of reaching a cut score on a later test.",
);
