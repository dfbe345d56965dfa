import * as z from "zod";
import { subjectSettings } from "../../sample/index.ts";

const cutScore = z
  .strictObject({
    grade: z.int().nullable().default(null).describe("The test's grade; null for a test with none."),
    level: z.string().min(1).describe("The achievement level's name."),
    score: z.number().describe("The lowest score at that level."),
  })
  .meta({ id: "CutScore", description: "Where one achievement level starts on one test." });

export const projectionSettings = z.strictObject({
  subject: subjectSettings.shape.subject,
  grade: z
    .int()
    .nullable()
    .default(null)
    .describe("The grade of the test to project to. If null, each student's next grade."),
  cutScore: z
    .number()
    .nullable()
    .default(null)
    .describe("The score to reach on that grade's test, in place of a level."),
  level: z.string().min(1).default("Proficient").describe("The achievement level to reach."),
  cutScores: z
    .array(cutScore)
    .max(200)
    .default([])
    .describe("Where each level starts. If empty, at the lowest score that the latest year labels with it."),
  likelyFrom: z
    .number()
    .gt(0)
    .lt(1)
    .default(0.7)
    .describe("The probability from which a student is listed as likely."),
  unlikelyBelow: z
    .number()
    .gt(0)
    .lt(1)
    .default(0.3)
    .describe("The probability below which a student is listed as unlikely."),
});

export type ProjectionSettings = z.output<typeof projectionSettings>;

export const OUTLOOKS = ["likely", "borderline", "unlikely"] as const;
export type Outlook = (typeof OUTLOOKS)[number];

export function classifyOutlook(
  probability: number,
  { likelyFrom, unlikelyBelow }: Pick<ProjectionSettings, "likelyFrom" | "unlikelyBelow">,
): Outlook {
  if (probability >= likelyFrom) return "likely";
  return probability < unlikelyBelow ? "unlikely" : "borderline";
}
