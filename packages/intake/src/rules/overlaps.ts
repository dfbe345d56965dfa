import { MISSING } from "@chalkline/estimation/internal";
import { getColumn, getLabels, type Table } from "../assemble/table.ts";
import { formatCountOf, createFileError } from "../diagnostics/file-error.ts";
import { type DuplicateKeyRange, listUsableRows } from "./repeats.ts";
import { encodeTestKey } from "./score-summary.ts";

/** A file of retests stays well below this share of a year's scores in a subject. */
const MAX_RETESTS = { share: 0.2, students: 20 };

/**
 * Rejects a file that rescores most of another's students, with no dates to order the two. Its year or subject
 * is then wrong, as when last year's mapping gives the year, and taking its rows as retests would mix two tests.
 */
export function rejectOverlappingFiles(
  scores: Table,
  duplicateRanges: readonly DuplicateKeyRange[],
  files: readonly string[],
): void {
  const { file } = scores;
  const [year, subject, score] = ["year", "subject", "score"].map((field) => getColumn(scores, field));
  const date = scores.columns.get("test_date");
  const conflicts = new Map<number, { students: number; rows: number[]; scores: number }>();
  for (const range of duplicateRanges) {
    const rows = listUsableRows(scores, range).filter((row) => !Number.isNaN(score[row]));
    const other = rows.find((row) => file[row] !== file[rows[0]] && score[row] !== score[rows[0]]);
    if (other === undefined || (date !== undefined && rows.every((row) => date[row] !== MISSING))) continue;
    const key = encodeTestKey(year[other], subject[other], 0);
    conflicts.getOrInsertComputed(key, () => ({ students: 0, rows: [rows[0], other], scores: 0 })).students++;
  }
  for (let row = 0; conflicts.size > 0 && row < scores.length; row++) {
    const conflict = conflicts.get(encodeTestKey(year[row], subject[row], 0));
    if (conflict !== undefined) conflict.scores++;
  }
  for (const { students, rows, scores: all } of conflicts.values()) {
    if (students <= Math.max(MAX_RETESTS.students, MAX_RETESTS.share * all)) continue;
    const [earlier, later] = rows.sort((a, b) => file[a] - file[b]);
    const test = `${year[later]} ${getLabels(scores, "subject")[subject[later]]}`;
    throw createFileError(
      { file: files[file[later]] },
      `it gives ${formatCountOf(students, "student")} another ${test} score than ${files[file[earlier]]} does. ` +
        "Check its year and subject, also in its mapping. If these are retests, give both files a test_date, or say which counts (--retests).",
    );
  }
}
