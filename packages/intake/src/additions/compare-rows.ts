import { MISSING, USABLE } from "@chalkline/estimation/internal";
import { getReasonCode } from "../assemble/reasons.ts";
import { compareNumbers, getColumn, SORT_KEYS, type Table } from "../assemble/table.ts";
import { CORRECTED } from "../corrections/history.ts";
import type { FileRole } from "../fields/fields.ts";
import type { Comparison } from "./comparison.ts";

/** Scores that differ in one of these are from different test administrations, and replace nothing. */
const ADMINISTRATION_FIELDS = ["test_date", "term", "test_name"];
const INVALID = getReasonCode("marked invalid");
const RETEST = getReasonCode("retest");
const CONFLICTING_GRADES = getReasonCode("conflicting grades");

/** Compares the records of any table but the roster. Drops added copies, and stored rows that are replaced. */
export function compareRows(comparison: Comparison, role: FileRole): void {
  comparison.forEachSharedRecord(SORT_KEYS[role], (stored, added) => {
    if (stored.length === 1 && added.length === 1 && isCopy(comparison, stored[0], added[0])) {
      comparison.dropRows(added);
      comparison.counts.identical++;
      return;
    }
    const hasCorrectedScore = role === "scores" && applyOverrides(comparison, stored, added);
    const current = stored.filter((row) => comparison.table.setAside[row] !== CORRECTED);
    const remaining = added.filter((row) => !comparison.isDropped[row]);
    if (current.length === 0 || remaining.length === 0) return;
    const isReplaced = compareRecord(comparison, current, remaining);
    if (isReplaced && role === "scores" && !hasCorrectedScore) resetExclusions(comparison.table, current);
  });
}

function listDifferentFields(comparison: Comparison, storedRow: number, addedRow: number): string[] {
  const { setAside } = comparison.table;
  const fields = (setAside[storedRow] === INVALID) === (setAside[addedRow] === INVALID) ? [] : ["valid"];
  for (const [field, values] of comparison.getSharedColumns(storedRow, addedRow))
    if (compareNumbers(values[storedRow], values[addedRow]) !== 0) fields.push(field);
  return fields;
}

function isCopy(comparison: Comparison, storedRow: number, addedRow: number): boolean {
  return listDifferentFields(comparison, storedRow, addedRow).length === 0;
}

function isSameAdministration(
  { columns }: Table,
  a: number,
  b: number,
  fields = ADMINISTRATION_FIELDS,
): boolean {
  return fields.every((field) => {
    const codes = columns.get(field);
    return codes === undefined || codes[a] === codes[b] || codes[a] === MISSING || codes[b] === MISSING;
  });
}

/** Writes the record's corrections into its added rows. Returns whether its score has been corrected. */
function applyOverrides(
  { table, history, counts, isDropped }: Comparison,
  stored: number[],
  added: number[],
): boolean {
  const overrides = history.getScoreOverrides(stored);
  const latest = history.listRevisions(stored).at(-1);
  if (latest === undefined) return false;
  const hasScore = overrides.has("score");
  let isOverridden = false;
  for (const row of added) {
    if (hasScore && !isSameAdministration(table, row, latest)) {
      // Whatever its date, a retest cannot displace a corrected score.
      const isRetest = isSameAdministration(table, row, latest, ["term", "test_name"]);
      if (isRetest && table.setAside[row] === USABLE) table.setAside[row] = RETEST;
      for (const [field, value] of overrides) if (field !== "score") getColumn(table, field)[row] = value;
      continue;
    }
    if (hasScore && table.setAside[row] !== USABLE) [isDropped[row], isOverridden] = [1, true];
    for (const [field, value] of overrides) {
      const values = getColumn(table, field);
      isOverridden ||= compareNumbers(values[row], value) !== 0;
      values[row] = value;
    }
  }
  if (isOverridden) counts.overridden++;
  return hasScore;
}

/** Returns whether the record differs, in which case its added rows replace the stored ones. */
function compareRecord(comparison: Comparison, stored: number[], added: number[]): boolean {
  const { table, history } = comparison;
  const columns = comparison.getSharedColumns(stored[0], added[0]);
  const formatContent = (row: number): string =>
    [table.setAside[row] === INVALID, ...columns.map(([, values]) => values[row])].join();
  const [storedContent, addedContent] = [stored, added].map((rows) => new Set(rows.map(formatContent)));
  const filterOverlapping = (rows: number[], others: number[]): number[] =>
    rows.filter((row) => others.some((other) => isSameAdministration(table, row, other)));
  const [oldRows, newRows] = [filterOverlapping(stored, added), filterOverlapping(added, stored)];
  const findUnmatched = (rows: number[], content: Set<string>): number | undefined =>
    rows.find((row) => table.setAside[row] === USABLE && !content.has(formatContent(row)));
  const [oldRow, newRow] = [findUnmatched(oldRows, addedContent), findUnmatched(newRows, storedContent)];
  if (oldRow === undefined && newRow === undefined) {
    const copies = added.filter((row) => storedContent.has(formatContent(row)));
    comparison.dropRows(copies);
    if (copies.length > 0) comparison.counts.identical++;
    return false;
  }
  comparison.recordDifference(newRow ?? newRows[0]);
  for (const field of listDifferentFields(comparison, oldRow ?? oldRows[0], newRow ?? newRows[0]))
    comparison.differentFields.add(field);
  // A file that lacks a column does not erase it.
  for (const [field, values] of table.columns) {
    if (/^(?:teacher|school)_name$/.test(field)) continue;
    for (const row of newRows) if (!comparison.hasField(row, field)) values[row] = values[oldRows[0]];
  }
  for (const row of oldRows) {
    if (history.isCorrection(row)) table.setAside[row] = CORRECTED;
    else comparison.isDropped[row] = 1;
  }
  return true;
}

/** Lets the rules decide again about the rows that were set aside because of a replaced score. */
function resetExclusions(scores: Table, rows: readonly number[]): void {
  const { setAside } = scores;
  for (const row of rows) if (setAside[row] === RETEST) setAside[row] = USABLE;
  const [student, year] = [getColumn(scores, "student_id"), getColumn(scores, "year")];
  const isSameYear = (row: number): boolean =>
    student[row] === student[rows[0]] && year[row] === year[rows[0]];
  let row = rows[0];
  while (isSameYear(row - 1)) row--;
  for (; isSameYear(row); row++) if (setAside[row] === CONFLICTING_GRADES) setAside[row] = USABLE;
}
