import type { Column } from "@chalkline/estimation/internal";

/** NaN, null and undefined are empty cells. */
export type OutputCell = string | number | boolean | null | undefined;

/** An array, or anything else that returns a slice of its cells. */
export interface OutputCells {
  readonly length: number;
  slice(start: number, end: number): ArrayLike<OutputCell>;
}

export type OutputColumn = Column | OutputCells;

/** Headers with their columns, all of one length. */
export type OutputTable = readonly (readonly [header: string, column: OutputColumn])[];

/**
 * Describes a table for `writeTable`. Cells are computed lazily, as they are written.
 *
 * @param rows One object for each row.
 * @param columns For each header, a function from a row to its cell.
 * @example
 * const table = buildOutputTable([{ id: "T1", value: 0.12 }], { unit_id: (row) => row.id });
 * await writeTable(table, process.stdout);
 */
export function buildOutputTable<Row>(
  rows: readonly Row[],
  columns: Readonly<Record<string, (row: Row) => OutputCell>>,
): OutputTable {
  return Object.entries(columns).map(([header, getCell]) => [
    header,
    { length: rows.length, slice: (start, end) => rows.slice(start, end).map((row) => getCell(row)) },
  ]);
}

/** The cells of a column, or for a factor its codes. */
export function getStoredCells(column: OutputColumn): OutputCells {
  if (!("kind" in column)) return column;
  return column.kind === "factor" ? column.codes : column.values;
}

export function getFactorLabels(column: OutputColumn): readonly string[] | undefined {
  return "kind" in column && column.kind === "factor" ? column.labels : undefined;
}

export function getRowCount(table: OutputTable): number {
  const lengths = new Set(table.map(([, column]) => getStoredCells(column).length));
  if (lengths.size > 1) throw new Error(`Output columns differ in length: ${[...lengths].join(", ")}`);
  return [...lengths][0] ?? 0;
}
