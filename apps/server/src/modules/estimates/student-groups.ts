import { selectSuppressedCells } from "@chalkline/reports/suppression";
import * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import { createOutputType } from "../../platform/graphql/zod-types.ts";
import { type SchoolGroup, unpackGroups } from "../runs/index.ts";
import { poolGroups } from "./pool-groups.ts";

const studentGroupGrowth = z
  .object({
    year: z.int().describe("The year in which the school year ends."),
    dimension: z.string().describe("`all`, `prior achievement`, or a column such as `frl`."),
    group: z.string().describe("The group within that dimension."),
    suppressed: z
      .boolean()
      .describe("Whether the figures are hidden, so that no group under 10 is given away."),
    students: z.int().nullable().describe("The group's students."),
    growth: z.number().nullable().describe("Their mean score less its prediction, in standard deviations."),
    se: z.number().nullable().describe("The standard error of `growth`."),
    lower: z.number().nullable().describe("The lower end of the 95% interval."),
    upper: z.number().nullable().describe("The upper end of the 95% interval."),
    achievement: z
      .number()
      .nullable()
      .describe(
        "Their mean score, in standard deviations from the mean of their test. Null in a run of 0.1.0.",
      ),
    medianSgp: z
      .object({
        median: z.number().describe("The median."),
        lower: z.number().describe("The lower end of its 95% interval."),
        upper: z.number().describe("The upper end."),
      })
      .meta({ id: "MedianInterval", description: "A median growth percentile with its interval." })
      .nullable()
      .describe("In a percentile model: their median growth percentile."),
  })
  .meta({
    id: "StudentGroupGrowth",
    description: "The growth of one group of a school's or district's students in one year.",
  });

export const StudentGroupGrowth = createOutputType(studentGroupGrowth);
export type StudentGroupGrowth = z.output<typeof studentGroupGrowth>;

const SUPPRESSED_VALUES = {
  suppressed: true,
  students: null,
  growth: null,
  se: null,
  lower: null,
  upper: null,
  achievement: null,
  medianSgp: null,
};

/** `groups` are those of one unit. Each year is suppressed independently. */
function suppressSmallGroups(groups: readonly SchoolGroup[]): StudentGroupGrowth[] {
  const cells = groups.map((source) => ({ ...source, unitKind: "unit", unitId: "unit", source }));
  const hidden = new Set(
    [...Map.groupBy(cells, ({ year }) => year).values()].flatMap((yearCells) =>
      Array.from(selectSuppressedCells(yearCells), ({ source }) => source),
    ),
  );
  return groups.map((group) => ({
    ...group,
    ...(hidden.has(group) ? SUPPRESSED_VALUES : { suppressed: false }),
  }));
}

/** The groups of one school, or those of several schools pooled. */
export async function loadStudentGroups(
  { scope }: Context,
  schoolIds: string | readonly string[],
  runId: string,
): Promise<StudentGroupGrowth[]> {
  const stored = await Promise.all([schoolIds].flat().map((id) => scope.findSchoolGrowth(id, runId)));
  const bySchool = stored.map((row) => unpackGroups(row?.groups ?? "[]"));
  const groups = bySchool.length === 1 ? bySchool[0] : poolGroups(bySchool.flat());
  return scope.rowPolicy.suppressesSmallGroups
    ? suppressSmallGroups(groups)
    : groups.map((group) => ({ ...group, suppressed: false }));
}
