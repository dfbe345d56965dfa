import type { SourcedRows } from "@chalkline/estimation/internal";
import type { FileRole } from "../fields/fields.ts";
import type { Cells, RecordBatch } from "./record-batch.ts";

export type Values = Int8Array | Uint8Array | Int16Array | Int32Array | Float64Array;

/** The records of one role in canonical order, with their columns by field. */
export interface Table extends SourcedRows {
  readonly columns: Map<string, Values>;
  /** For the columns that hold codes. */
  readonly labels: Map<string, readonly string[]>;
}

export type Tables = Map<FileRole, Table>;

/** What each table is ordered by. */
export const SORT_KEYS: Readonly<Record<FileRole, readonly string[]>> = {
  scores: ["student_id", "year", "subject"],
  roster: ["student_id", "year", "subject", "teacher_id"],
  teachers: ["teacher_id", "year"],
  schools: ["school_id", "year"],
  ratings: ["unit_id", "subject", "year", "grade"],
};

export function getColumn<Type extends Values = Int32Array>(table: Table, field: string): Type {
  const values = table.columns.get(field);
  if (values === undefined) throw new Error(`The table has no column ${field}`);
  return values as Type;
}

export function getLabels(table: Table | undefined, field: string): readonly string[] {
  return table?.labels.get(field) ?? [];
}

export function convertToBatch({ file, line, setAside, columns, labels }: Table): RecordBatch {
  const cells = [...columns].map(([field, values]): [string, Cells] => {
    const fieldLabels = labels.get(field);
    return [
      field,
      fieldLabels === undefined ? { values } : { codes: values as Int32Array, labels: fieldLabels },
    ];
  });
  return { file, line, setAside, columns: new Map(cells) };
}

/** Visits each run of two or more rows that agree in all of `keys`. */
export function forEachDuplicateKeyRange(
  table: Table,
  keys: readonly string[],
  visit: (start: number, end: number) => void,
): void {
  // Neighbours differ most often in the last key.
  const columns = keys
    .flatMap((key) => (table.columns.has(key) ? [getColumn<Values>(table, key)] : []))
    .reverse();
  const [lastKey] = columns;
  const { length } = table;
  for (let start = 0, end = 1; end <= length; end++) {
    if (end < length && lastKey[end] === lastKey[end - 1] && equalsPreviousRow(columns, end)) continue;
    if (end - start > 1) visit(start, end);
    start = end;
  }
}

function equalsPreviousRow(columns: readonly Values[], row: number): boolean {
  for (let i = 0; i < columns.length; i++) if (columns[i][row] !== columns[i][row - 1]) return false;
  return true;
}

export type RowComparator = (a: number, b: number) => number;

/** NaN comes last, and equals itself. */
export function compareNumbers(a: number, b: number): number {
  return a - b || Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

/** Compares rows by every column except names and the `ignored` fields. */
export function createContentComparator(table: Table, ignored: readonly string[] = []): RowComparator {
  const fields = [...table.columns.keys()].filter(
    (field) => !field.endsWith("_name") && !ignored.includes(field),
  );
  const columns = fields.sort().map((field) => getColumn<Values>(table, field));
  return (a, b) => {
    for (const values of columns) {
      const order = compareNumbers(values[a], values[b]);
      if (order !== 0) return order;
    }
    return 0;
  };
}

export function createRowRange(start: number, end: number): number[] {
  const rows: number[] = [];
  for (let row = start; row < end; row++) rows.push(row);
  return rows;
}

/** Permutes the table in place. `rows` is a permutation of the row indexes from `start`. */
export function reorderRows(table: Table, start: number, rows: readonly number[]): void {
  if (rows.every((row, i) => row === start + i)) return;
  for (const values of [table.file, table.line, table.setAside, ...table.columns.values()]) {
    values.set(
      rows.map((row) => values[row]),
      start,
    );
  }
}
