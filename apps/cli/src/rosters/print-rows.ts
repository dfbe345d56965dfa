import { formatTables } from "../output/format-tables.ts";
import { printJson } from "../output/print.ts";
import type { ReportFlags } from "../store/options.ts";

type Row = Readonly<Record<string, string | number | boolean | null>>;

/** Prints `rows` as JSON, or as a table with a column for each property. */
export function printRows(title: string, rows: readonly Row[], { json }: ReportFlags): void {
  if (json) return printJson(rows);
  if (rows.length === 0) return console.log(`${title}: none.`);
  const cells = rows.map((row) =>
    Object.values(row).map((cell) => (typeof cell === "boolean" ? String(cell) : cell)),
  );
  console.log(formatTables([{ title, columns: Object.keys(rows[0]), rows: cells }]));
}
