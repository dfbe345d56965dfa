import { generateCsvChunks } from "@chalkline/intake/csv";
import { compareNaturally, formatTimestamp, type OptionalNumber } from "@chalkline/reports/format";
import type { ReactNode } from "react";

export type CellValue = string | number | null | undefined;

export interface PlainColumn<Row> {
  readonly header: string;
  /** What is shown, where that is more than the value. */
  readonly cell?: (row: Row) => ReactNode;
  /** Aligns as numbers. A column with a `format` does so anyway. */
  readonly numeric?: boolean;
  readonly nowrap?: boolean;
  /** `secondary` columns are hidden on a phone; `screen` columns in print; `download` columns appear in the CSV file alone. */
  readonly priority?: "secondary" | "screen" | "download";

  /** What is sorted and downloaded, at full precision. A column without it, such as buttons, is neither. */
  readonly value?: (row: Row) => CellValue;
}

export interface Column<Row> extends PlainColumn<Row> {
  /** How a number is shown. */
  readonly format?: (value: OptionalNumber) => string;
  /** In place of `value`: a time in ISO 8601. */
  readonly time?: (row: Row) => string;
}

export function resolveColumn<Row>({ format, time, ...column }: Column<Row>): PlainColumn<Row> {
  if (time) return { value: time, cell: (row) => formatTimestamp(time(row)), ...column };
  return format
    ? { numeric: true, cell: (row) => format(column.value?.(row) as OptionalNumber), ...column }
    : column;
}

export function slugify(text: string): string {
  return (
    text
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-") ?? ""
  );
}

/** Rows with no value come last in either direction. */
export function sortRows<Row>(
  rows: readonly Row[],
  value: (row: Row) => CellValue,
  descending: boolean,
): Row[] {
  return rows.toSorted((first, second) => {
    const [a, b] = [value(first), value(second)];
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    const order =
      typeof a === "number" && typeof b === "number" ? a - b : compareNaturally(String(a), String(b));
    return descending ? -order : order;
  });
}

/** The columns that have a `value`, after a byte order mark, without which Excel misreads UTF-8. */
export function formatCsv<Row>(columns: readonly PlainColumn<Row>[], rows: readonly Row[]): string {
  const table = columns.flatMap(({ header, value }) =>
    value ? [[header, rows.map((row) => value(row))] as const] : [],
  );
  return ["\ufeff", ...generateCsvChunks(table)].join("");
}
