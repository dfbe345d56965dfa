import type { ResultTable } from "@chalkline/estimation/internal";

type Cell = ResultTable["rows"][number][number];

const SIGNIFICANT_DIGITS = 5;

function formatCell(cell: Cell): string {
  if (cell === null) return "";
  // Labels come from users' files, and a terminal would obey their control characters.
  if (typeof cell === "string") return cell.replace(/\p{Cc}/gu, " ");
  if (Number.isSafeInteger(cell)) return String(cell);
  return Math.abs(cell) < 1e-4 ? cell.toExponential(2) : String(Number(cell.toPrecision(SIGNIFICANT_DIGITS)));
}

function formatTable({ title, columns, rows }: ResultTable): string {
  const lines = [...(columns.length > 1 ? [columns] : []), ...rows].map((row) => row.map(formatCell));
  const widths = columns.map((_, j) => lines.reduce((width, line) => Math.max(width, line[j].length), 0));
  const isText = columns.map((_, j) => rows.some((row) => typeof row[j] === "string"));
  const align = (cell: string, j: number): string =>
    isText[j] ? cell.padEnd(widths[j]) : cell.padStart(widths[j]);
  return [formatCell(title), ...lines.map((line) => `  ${line.map(align).join("  ")}`.trimEnd())].join("\n");
}

/** Tables as aligned text, for a terminal. */
export function formatTables(tables: readonly ResultTable[]): string {
  return tables.map(formatTable).join("\n\n");
}
