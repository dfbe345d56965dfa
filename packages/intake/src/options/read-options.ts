import * as z from "zod";
import { DATE_ORDERS } from "../cells/dates.ts";
import { DECIMAL_MARKS } from "../cells/numbers.ts";
import type { FileRole } from "../fields/fields.ts";
import type { MappingInput } from "../layouts/mapping.ts";

const ID_SCOPES = ["statewide", "local"] as const;

const idScope = z.enum(ID_SCOPES).meta({
  id: "IdScope",
  description: "Whether a code means one thing everywhere, or one in each district.",
});

function defineChoice<const Values extends readonly [string, ...string[]]>(
  id: string,
  values: Values,
  description: string,
): z.ZodDefault<z.ZodNullable<z.ZodEnum<z.util.ToEnum<Values[number]>>>> {
  return z.enum(values).meta({ id, description }).nullable().default(null).describe(description);
}

const label = z.string().trim().min(1).max(500);

export const readOptionsSchema = z
  .strictObject({
    ids: idScope
      .nullable()
      .default(null)
      .describe("How school and teacher codes are issued. Needed once a code appears in two districts."),
    studentIds: idScope
      .nullable()
      .default(null)
      .describe("How student ids are issued. Needed once many are tested in two districts in one year."),
    placeholderScores: z
      .array(z.number())
      .max(100)
      .default([])
      .describe("Codes that stand in the score column for a student who has no score."),
    detectPlaceholders: z
      .boolean()
      .default(true)
      .describe("Also set aside 0, 999 and negative codes that lie apart from a test's other scores."),
    extraColumns: z
      .array(z.string().min(1).max(500))
      .max(100)
      .default([])
      .describe("Further columns of the score and teacher files to keep, by header."),
    decimalMark: z
      .enum(DECIMAL_MARKS)
      .meta({ id: "DecimalMark", description: "What sets off the decimals of a number." })
      .nullable()
      .default(null)
      .describe("Needed only where every number reads both ways, as 1,234 does."),
    dateOrder: z
      .enum(DATE_ORDERS)
      .meta({ id: "DateOrder", description: "What comes first in a date such as 04/05/2023." })
      .nullable()
      .default(null)
      .describe("Needed only where every date reads both ways."),
    encoding: defineChoice(
      "TextEncoding",
      ["utf-8", "windows-1252", "macintosh"],
      "The encoding of text files with no byte-order mark. Needed where a kept cell is not UTF-8.",
    ),
    term: label
      .nullable()
      .default(null)
      .describe("The term whose scores count, such as spring, or all. Needed where a year has several."),
    priorTerm: defineChoice(
      "PriorTerm",
      ["fall", "winter"],
      "Measure growth from this term of the same year, in place of the year before.",
    ),
    testNames: z
      .array(label)
      .max(100)
      .default([])
      .describe("The values of test_name whose scores count. Needed where students take several tests."),
    retests: defineChoice(
      "RetestRule",
      ["earliest", "latest", "highest"],
      "Which of a student's scores on one test counts. Needed where many students have several.",
    ),
    sharedIds: defineChoice(
      "SharedIdRule",
      ["set-aside", "keep"],
      "What to do with student ids that several children seem to share. Needed where there are many.",
    ),
    offScale: defineChoice(
      "OffScaleRule",
      ["set-aside", "keep"],
      "What to do with scores off their test's scale. They are set aside, unless there are many.",
    ),
    missingCodes: z
      .array(label)
      .max(100)
      .default([])
      .describe("Text that stands in a column of numbers for a missing value."),
    lunchCodes: z
      .array(label)
      .max(100)
      .default([])
      .describe("The values of frl that mean free or reduced-price lunch. Any other value means neither."),
    subjectNames: z
      .array(label.regex(/^[^=]+=[^=]+$/, "Write LABEL=SUBJECT, such as Numeracy=math"))
      .max(255)
      .default([])
      .describe("Subject labels and the subject that each is read as, such as Numeracy=math."),
    leadingZeros: defineChoice(
      "LeadingZeroRule",
      ["ignore", "keep"],
      "Whether 0130 and 130 are one id (ignore) or two (keep). Needed where a unit's history would split.",
    ),
    teacherLists: defineChoice(
      "TeacherListRule",
      ["split", "keep"],
      "Whether a teacher_id such as 141; 900 is several teachers (split) or one (keep).",
    ),
    rosterYearOffset: z
      .int()
      .min(-1)
      .max(1)
      .nullable()
      .default(null)
      .describe("Added to the roster's years: 1 if they are the years in which school years start."),
  })
  .meta({ id: "ReadOptions", description: "What a set of files cannot say about itself." });

export type ReadOptions = z.output<typeof readOptionsSchema>;
export type ReadOptionsInput = z.input<typeof readOptionsSchema>;

export interface PanelFile {
  readonly role: FileRole;
  readonly path: string;
  /** What lineage and messages call the file. By default, the last part of its path. */
  readonly name?: string;
  readonly mapping?: MappingInput | null;
  /** The subject of a file in the SGP wide layout, which does not say it. */
  readonly subject?: string | null;
}
