import { MISSING, getSourceLine, NO_GRADE, toNullableGrade, USABLE } from "../../panel/index.ts";
import { KEPT, REASONS } from "../../sample/index.ts";
import { isInWindow } from "../annual/multi-year.ts";
import type { LeftOutStudent } from "../../results/explanation.ts";
import type { EstimateKey } from "../../results/result.ts";
import type { ExplainedGroup, ExplainedRun } from "./source.ts";
import { visitLinks } from "./unit-links.ts";

/** The unit's students, in the years and grade that an estimate covers, whom it does not count. */
export function listLeftOutStudents(
  { panel, unitKind, windowYears, samples, coverage }: ExplainedRun,
  key: EstimateKey,
  groups: readonly ExplainedGroup[],
): LeftOutStudent[] {
  const { scores, roster } = panel;
  const { getYear = (row) => scores.year[row] } = coverage;
  const coversYear = createYearFilter(key, groups, windowYears);
  const keyGrade = key.grade ?? (coverage.byGrade && key.span === "year" ? NO_GRADE : null);
  const leftOut: LeftOutStudent[] = [];
  for (const sample of samples)
    visitLinks(sample, unitKind, key.unit, (_, row, link, status) => {
      if (status === KEPT) return;
      const fromRoster = roster && link !== MISSING && (row === MISSING || roster.setAside[link] !== USABLE);
      const [table, tableRow] = fromRoster ? [roster, link] : [scores, row];
      const grade = row === MISSING ? null : scores.grade[row];
      const year = row === MISSING ? table.year[tableRow] : getYear(row);
      if (year === null || !coversYear(year) || (keyGrade !== null && (grade ?? keyGrade) !== keyGrade))
        return;
      if (table.student[tableRow] === MISSING) return;
      leftOut.push({
        student: table.student[tableRow],
        school: row === MISSING ? MISSING : scores.school[row],
        subject: sample.subject,
        year: table.year[tableRow],
        grade: grade === null ? null : toNullableGrade(grade),
        reason: REASONS[status],
        source: getSourceLine(panel, table, tableRow),
      });
    });
  return leftOut.sort((a, b) => a.year - b.year);
}

function createYearFilter(
  { span, year: estimateYear }: EstimateKey,
  groups: readonly ExplainedGroup[],
  windowYears: number | null,
): (year: number) => boolean {
  if (estimateYear === null) return () => true;
  if (span === "to-date") return (year) => isInWindow(year, estimateYear, windowYears);
  // A forecast covers the other years that it is computed from.
  const years = new Set(groups.length > 0 ? groups.map(({ year }) => year) : [estimateYear]);
  return (year) => years.has(year);
}
