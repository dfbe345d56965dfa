import { MISSING, USABLE } from "@chalkline/estimation/internal";
import { type BatchesByRole, mergeBatches } from "../assemble/merge.ts";
import { filterRowIndexes, type RecordBatch, selectRows } from "../assemble/record-batch.ts";
import { convertToBatch, type Table, type Tables } from "../assemble/table.ts";
import { CORRECTED, CorrectionHistory } from "./history.ts";

const LINK_FIELDS = ["student_id", "year", "subject", "teacher_id", "class_id"];

/**
 * Roster rows from the `teacher_id` of usable scores, with the scores' files and lines. A corrected teacher
 * becomes a corrected link, and a corrected score does not.
 */
export function extractLinksFromScores(
  scores: Table,
  files: readonly string[],
  shouldInclude: (row: number, hasCorrectedTeacher: boolean) => boolean = () => true,
): RecordBatch {
  const teacher = scores.columns.get("teacher_id");
  const { setAside } = scores;
  const [file, line] = [scores.file.slice(), scores.line.slice()];
  const history = new CorrectionHistory(scores, files);
  const reassignedRows = new Set<number>();
  for (const rows of history.listRecords()) {
    const newTeacher = history.getScoreOverrides(rows).get("teacher_id");
    const source =
      newTeacher === undefined
        ? rows.find((row) => !history.isCorrection(row))
        : history.listRevisions(rows).at(-1);
    for (const row of rows) {
      const isUsable = setAside[row] === USABLE;
      if (isUsable && source !== undefined && history.isCorrection(row) === (newTeacher === undefined))
        [file[row], line[row]] = [scores.file[source], scores.line[source]];
      if (newTeacher === undefined) continue;
      if (isUsable || (setAside[row] === CORRECTED && teacher?.[row] !== newTeacher)) reassignedRows.add(row);
    }
  }
  const isLink = (row: number): boolean =>
    (teacher?.[row] ?? MISSING) !== MISSING &&
    (setAside[row] === USABLE || reassignedRows.has(row)) &&
    shouldInclude(row, reassignedRows.has(row));
  const columns = new Map(
    [...convertToBatch(scores).columns].filter(([field]) => LINK_FIELDS.includes(field)),
  );
  return selectRows({ file, line, setAside, columns }, filterRowIndexes(scores.length, isLink));
}

/** Returns `tables` with a roster, which is derived from the scores if they have none. */
export function ensureRoster(tables: Tables, files: readonly string[]): Tables {
  const scores = tables.get("scores");
  if (tables.has("roster") || scores === undefined) return tables;
  const batches: BatchesByRole = new Map([...tables].map(([role, table]) => [role, [convertToBatch(table)]]));
  return mergeBatches(batches.set("roster", [extractLinksFromScores(scores, files)]));
}
