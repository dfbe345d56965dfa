import { MISSING, NO_GRADE, USABLE } from "@chalkline/estimation/internal";
import { getReasonCode } from "../assemble/reasons.ts";
import { getColumn, compareNumbers, createRowRange, type Table } from "../assemble/table.ts";
import type { ReadOptions } from "../options/read-options.ts";
import { type DuplicateKeyRange, listUsableRows } from "./repeats.ts";

/**
 * Two grades on one subject's test in one year are two children under one id, so all of that id's rows for
 * the year go. Different grades in different subjects are one child tested off grade, and stay.
 * A test without a grade beside a graded one in the same subject and year is set aside alone.
 */
export function setAsideConflictingGrades(
  scores: Table,
  duplicateRanges: readonly DuplicateKeyRange[],
): void {
  const { setAside } = scores;
  const [student, year, grade] = ["student_id", "year", "grade"].map((field) => getColumn(scores, field));
  const conflicting = getReasonCode("conflicting grades");
  const evidence = [USABLE, conflicting, getReasonCode("placeholder score")];
  for (const [start, end] of duplicateRanges) {
    const attempts = createRowRange(start, end).filter((row) => evidence.includes(setAside[row]));
    const rows = attempts.filter((row) => grade[row] !== NO_GRADE);
    if (rows.length > 0)
      for (const row of attempts)
        if (grade[row] === NO_GRADE && setAside[row] === USABLE) setAside[row] = conflicting;
    if (rows.every((row) => grade[row] === grade[rows[0]])) continue;
    const isSameYear = (row: number): boolean => student[row] === student[start] && year[row] === year[start];
    let row = start;
    while (isSameYear(row - 1)) row--;
    for (; isSameYear(row); row++) if (setAside[row] === USABLE) setAside[row] = conflicting;
  }
}

/** Keeps the score that `rule` names, by default the earliest. Where an attempt has no date, keeps the highest. */
export function setAsideRetests(
  scores: Table,
  duplicateRanges: readonly DuplicateKeyRange[],
  rule: ReadOptions["retests"],
): Record<string, number> {
  const score = getColumn<Float64Array>(scores, "score");
  const date = rule === "highest" ? undefined : scores.columns.get("test_date");
  const direction = rule === "latest" ? -1 : 1;
  const dateRule = `${rule === "latest" ? "latest" : "earliest"} date kept`;
  const countsByRule = { [dateRule]: 0, "highest score kept": 0 };
  for (const range of duplicateRanges) {
    const rows = listUsableRows(scores, range);
    if (rows.length < 2) continue;
    const scored = rows.filter((row) => !Number.isNaN(score[row]));
    const isDated = date !== undefined && scored.every((row) => date[row] !== MISSING);
    const getDate = (row: number): number => (isDated ? direction * date[row] : 0);
    scored.sort((a, b) => getDate(a) - getDate(b) || compareNumbers(score[b], score[a]));
    const kept = scored[0] ?? rows[0];
    countsByRule[scored.some((row) => getDate(row) > getDate(kept)) ? dateRule : "highest score kept"]++;
    for (const row of rows) if (row !== kept) scores.setAside[row] = getReasonCode("retest");
  }
  return countsByRule;
}
