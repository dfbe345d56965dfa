import { formatCsv, resolveColumn, slugify, type Column } from "./table-data.ts";

/** A route's response with a whole table, in a file that is named after `title`. */
export function createCsvResponse<Row>(
  title: string,
  columns: readonly Column<Row>[],
  rows: readonly Row[],
): Response {
  const headers = {
    "content-type": "text/csv; charset=utf-8",
    "content-disposition": `attachment; filename="${slugify(title)}.csv"`,
    "cache-control": "no-store",
  };
  return new Response(formatCsv(columns.map(resolveColumn), rows), { headers });
}
