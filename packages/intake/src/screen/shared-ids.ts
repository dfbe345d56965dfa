import { ChalklineError, USABLE } from "@chalkline/estimation/internal";
import { getReasonCode } from "../assemble/reasons.ts";
import { getColumn } from "../assemble/table.ts";
import { formatCountOf } from "../diagnostics/file-error.ts";
import type { ReadOptions } from "../options/read-options.ts";
import { listUsableRows } from "../rules/repeats.ts";
import { countDistinct, type IndexedScores } from "./score-table.ts";

/** One child does not take one test in this many schools or classes, or this often on one date. */
const MIN_SHARED = { schools: 3, teachers: 4, scoresPerDate: 6 };
const MAX_SHARED_ROWS = { share: 0.1, rows: 100 };

/** Sets aside every row of an id that stands for several children, such as 999999 for "no id yet". */
export function setAsideSharedIds(
  { table, score, duplicateRanges }: IndexedScores,
  { sharedIds }: ReadOptions,
): void {
  const [student, school, grade] = ["student_id", "school_id", "grade"].map((field) =>
    getColumn(table, field),
  );
  const [teacher, date, term, testName, gender] = [
    "teacher_id",
    "test_date",
    "term",
    "test_name",
    "gender",
  ].map((field) => table.columns.get(field));
  const shared = new Set<number>();
  let conflictingRows = 0;
  for (const range of duplicateRanges) {
    const rows = listUsableRows(table, range).filter((row) => !Number.isNaN(score[row]));
    if (rows.length < 2) continue;
    const scoreCount = new Set(rows.map((row) => score[row])).size;
    const occasions = Math.max(1, ...[date, term, testName].map((column) => countDistinct(column, rows)));
    const schools = countDistinct(school, rows);
    const hasOneGrade = rows.every((row) => grade[row] === grade[rows[0]]);
    const isShared =
      (scoreCount > occasions && schools >= MIN_SHARED.schools) ||
      (scoreCount > Math.max(occasions, 3) && countDistinct(teacher, rows) >= MIN_SHARED.teachers) ||
      scoreCount >= MIN_SHARED.scoresPerDate * occasions ||
      (hasOneGrade && scoreCount > 1 && schools > 1 && countDistinct(gender, rows) > 1);
    if (isShared && sharedIds !== "keep") shared.add(student[rows[0]]);
    else if (!hasOneGrade && schools > 1) conflictingRows += rows.length;
  }
  if (shared.size === 0 && conflictingRows === 0) return;
  const rows: number[] = [];
  for (let row = 0; row < table.length; row++)
    if (table.setAside[row] === USABLE && shared.has(student[row])) rows.push(row);
  const affected = rows.length + conflictingRows;
  if (sharedIds === null && affected > Math.max(MAX_SHARED_ROWS.rows, MAX_SHARED_ROWS.share * table.length)) {
    throw new ChalklineError(
      "INVALID_INPUT",
      `${formatCountOf(affected, "score")} of ${table.length.toLocaleString("en-US")} have a student_id that several children seem to share. ` +
        "Export the file with ids that are unique across schools, or go on without those scores (--shared-ids set-aside).",
    );
  }
  for (const row of rows) table.setAside[row] = getReasonCode("shared student id");
}
