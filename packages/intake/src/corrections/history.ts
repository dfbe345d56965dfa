import { USABLE } from "@chalkline/estimation/internal";
import { getReasonCode } from "../assemble/reasons.ts";
import { createRowRange, getColumn, type Table } from "../assemble/table.ts";

// A panel records its own corrections: the replaced rows are set aside as `corrected`, and their replacements
// are lines of a correction file. Later versions read them from there, so they need no other record.

export const CORRECTED = getReasonCode("corrected");

const CORRECTION_FILE_PREFIX = "corrections for version ";
const CORRECTABLE_SCORE_FIELDS = ["score", "teacher_id", "class_id"];

export function formatCorrectionFileName(version: number): string {
  return CORRECTION_FILE_PREFIX + String(version);
}

export interface LinkOverrides {
  /** The codes of the teachers whose link a correction added, changed or removed. */
  readonly teachers: ReadonlySet<number>;
  /** The usable rows that corrections added. */
  readonly links: readonly number[];
}

/** Reads the corrections in a table of scores or links. A record is the rows of one student, year and subject. */
export class CorrectionHistory {
  private readonly isCorrectionFile: readonly boolean[];

  constructor(
    private readonly table: Table,
    files: readonly string[],
  ) {
    this.isCorrectionFile = files.map((name) => name.startsWith(CORRECTION_FILE_PREFIX));
  }

  isCorrection(row: number): boolean {
    return this.isCorrectionFile[this.table.file[row]];
  }

  /** Whether `row` is a correction, or was replaced by one. */
  includes(row: number): boolean {
    return this.table.setAside[row] === CORRECTED || this.isCorrection(row);
  }

  /** The rows of each record that has a correction. */
  listRecords(): number[][] {
    const { table } = this;
    if (!this.isCorrectionFile.includes(true)) return [];
    const keys = ["student_id", "year", "subject"].map((field) => getColumn(table, field));
    const records: number[][] = [];
    for (let row = 0; row < table.length; row++) {
      if (!this.includes(row)) continue;
      const hasSameKey = (other: number): boolean => keys.every((key) => key[other] === key[row]);
      let [start, end] = [row, row + 1];
      while (hasSameKey(start - 1)) start--;
      while (hasSameKey(end)) end++;
      records.push(createRowRange(start, end));
      row = end - 1;
    }
    return records;
  }

  /** The history rows of a record, oldest first. */
  listRevisions(rows: readonly number[]): number[] {
    const { file, line } = this.table;
    return rows.filter((row) => this.includes(row)).sort((a, b) => file[a] - file[b] || line[a] - line[b]);
  }

  /** The corrected fields of a score record, each with its latest value. */
  getScoreOverrides(rows: readonly number[]): Map<string, number> {
    const overrides = new Map<string, number>();
    this.listRevisions(rows).forEach((row, index, revisions) => {
      if (!this.isCorrection(row)) return;
      for (const field of CORRECTABLE_SCORE_FIELDS) {
        const values = this.table.columns.get(field);
        if (values === undefined) continue;
        // Only a score correction can start from a row that was already set aside.
        const isChanged =
          index === 0 ? field === "score" : !Object.is(values[row], values[revisions[index - 1]]);
        if (isChanged) overrides.set(field, values[row]);
      }
    });
    return overrides;
  }

  getLinkOverrides(rows: readonly number[]): LinkOverrides {
    const teacher = getColumn(this.table, "teacher_id");
    const revisions = this.listRevisions(rows);
    return {
      teachers: new Set(revisions.map((row) => teacher[row])),
      links: revisions.filter((row) => this.table.setAside[row] === USABLE),
    };
  }
}
