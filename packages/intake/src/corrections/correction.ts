import * as z from "zod";

const id = z.string().trim().min(1).max(500);

const REQUIRED_KEYS_BY_KIND = {
  score: [],
  "add-link": ["teacherId"],
  "remove-link": ["teacherId"],
  "move-link": ["teacherId", "toTeacherId"],
} as const;

export const correctionSchema = z
  .strictObject({
    kind: z
      .enum(["score", "add-link", "remove-link", "move-link"])
      .meta({ id: "RowCorrectionKind", description: "What a correction changes." })
      .describe("Adding a link that exists changes its share."),
    studentId: id.describe("The student, by the id in the files."),
    year: z.int().describe("The year in which the school year ends."),
    subject: id.describe("The subject."),
    score: z.number().nullable().default(null).describe("The right score. Null says that there is none."),
    teacherId: id.nullable().default(null).describe("The teacher of the link to add, remove or move."),
    toTeacherId: id.nullable().default(null).describe("The teacher that a moved link goes to."),
    share: z
      .number()
      .gt(0)
      .max(1)
      .nullable()
      .default(null)
      .describe("Of an added or moved link. By default 1, or as before."),
  })
  .superRefine((correction, context) => {
    for (const key of REQUIRED_KEYS_BY_KIND[correction.kind]) {
      if (correction[key] === null)
        context.addIssue({ code: "custom", path: [key], message: `Needed for ${correction.kind}` });
    }
  })
  .meta({ id: "RowCorrection", description: "One change to a student's score or teacher." });

export type Correction = z.output<typeof correctionSchema>;
export type CorrectionInput = z.input<typeof correctionSchema>;
