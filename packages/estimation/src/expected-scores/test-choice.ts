import { findPriorTerm, MISSING } from "../panel/index.ts";
import { findEarlierRow, KEPT, type PriorYears, type SubjectScores } from "../sample/index.ts";
import type { PriorScoreSettings } from "./settings.ts";

/** The share of a test's students who need last year's score for `auto` to predict from that year alone. */
const MIN_PREVIOUS_YEAR_SHARE = 0.5;

/** The kept rows of each test that is predicted from all earlier scores, ordered by year and grade. */
export function listAllScoreTests(
  scored: SubjectScores,
  priorScores: PriorScoreSettings["priorScores"],
  { getPriorYear }: PriorYears,
): Int32Array[] {
  if (priorScores === "previous-year" || findPriorTerm(scored.panel.ids.subjects, scored.subject)) return [];
  const { panel, scale, tracker, subjectCode } = scored;
  const { year, grade, length } = panel.scores;
  const { rowStatuses: statuses } = tracker;
  const rowCounts = new Int32Array(scale.tests);
  const priorCounts = new Int32Array(scale.tests);
  for (let row = 0; row < length; row++) {
    if (statuses[row] !== KEPT) continue;
    const test = scale.getTestIndex(row);
    rowCounts[test]++;
    if (priorScores === "all") continue;
    const prior = findEarlierRow(scored, row, getPriorYear(year[row]), subjectCode);
    if (prior !== MISSING && grade[row] - grade[prior] === year[row] - year[prior]) priorCounts[test]++;
  }

  const rowsByTest = Array.from(rowCounts, (count, test) =>
    priorCounts[test] < MIN_PREVIOUS_YEAR_SHARE * count ? new Int32Array(count) : null,
  );
  const nextIndexes = new Int32Array(scale.tests);
  for (let row = 0; row < length; row++) {
    if (statuses[row] !== KEPT) continue;
    const test = scale.getTestIndex(row);
    const rows = rowsByTest[test];
    if (rows) rows[nextIndexes[test]++] = row;
  }
  return rowsByTest.filter((rows) => rows !== null);
}
