/** Spreadsheets keep 15 digits, so a longer whole number has lost some. */
const EXACT_BELOW = 1e15;

export type TypedCell = string | number | bigint | boolean | Date | null | undefined;

/** A cell of a workbook or a Parquet file, as a CSV file would have it. */
export function formatTypedCell(value: TypedCell): string {
  if (typeof value === "number") return Math.abs(value) < EXACT_BELOW ? String(value) : value.toExponential();
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "" : value.toISOString().slice(0, 10);
  return String(value ?? "");
}
