import { capitalise, formatGradeName, formatList, formatSchoolYear } from "../format.ts";
import type { Estimate, Report, Span, UnitKind } from "../types.ts";

export const UNIT_NOUNS: Record<UnitKind, { readonly singular: string; readonly plural: string }> = {
  TEACHER: { singular: "Teacher", plural: "Teachers" },
  SCHOOL: { singular: "School", plural: "Schools" },
  DISTRICT: { singular: "District", plural: "Districts" },
};

export const SPAN_NAMES: Record<Span, string> = {
  TO_DATE: "Multi-year",
  ALL: "All years",
  YEAR: "Single year",
};

export function formatSubjectName(subject: string | null): string {
  return subject === "all" || subject === null ? "All subjects" : capitalise(formatList(subject.split("+")));
}

/** "Math, grade 5", or the course's name alone for a test without a grade. */
export function formatTestName({ subject, grade }: { subject: string; grade: number | null }): string {
  const name = formatSubjectName(subject);
  return grade === null ? name : `${name}, ${formatGradeName(grade).toLowerCase()}`;
}

export function createSubjectLabeller(reports: readonly Report[]): (estimate: Estimate) => string {
  return ({ runId }) => formatSubjectName(reports.find(({ id }) => id === runId)?.subject ?? null);
}

export function formatUnitName({
  unitKind,
  unitId,
  unitName,
}: Pick<Estimate, "unitKind" | "unitId" | "unitName">): string {
  return unitName ?? `${UNIT_NOUNS[unitKind].singular} ${unitId}`;
}

export function formatTeacherName({ id, name }: { id: string; name: string | null }): string {
  return formatUnitName({ unitKind: "TEACHER", unitId: id, unitName: name });
}

export function formatSchoolName({ id, name }: { id: string; name: string | null }): string {
  return formatUnitName({ unitKind: "SCHOOL", unitId: id, unitName: name });
}

export function formatUnitAndGrade(row: Estimate): string {
  return row.grade === null
    ? formatUnitName(row)
    : `${formatUnitName(row)}, ${formatGradeName(row.grade).toLowerCase()}`;
}

export function formatPeriodName({
  span,
  year,
  grade,
}: Pick<Estimate, "span" | "year"> & { grade?: number | null }): string {
  if (year === null) return "All years";
  if (span === "TO_DATE") return `Multi-year to ${formatSchoolYear(year)}`;
  return grade == null
    ? formatSchoolYear(year)
    : `${formatSchoolYear(year)}, ${formatGradeName(grade).toLowerCase()}`;
}
