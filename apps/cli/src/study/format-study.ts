import type { ResultTable, StudyDefinition } from "@chalkline/estimation/internal";
import { formatTables } from "../output/format-tables.ts";

const MAX_PRINTED_ROWS = 60;
const DECIMALS = 4;

export function formatStudy(study: StudyDefinition, result: Record<string, unknown>): string {
  const { meaning = study.description, labels = [] } = result as { meaning?: string; labels?: string[] };
  const lead = [meaning, ...labels.map((label) => `Label: ${label}`)];
  return formatTables([
    { title: study.title, columns: [""], rows: lead.map((line) => [line]) },
    ...study.tables(result).map(truncateTable),
  ]);
}

function truncateTable({ title, columns, rows }: ResultTable): ResultTable {
  return {
    title:
      rows.length > MAX_PRINTED_ROWS
        ? `${title} (the first ${MAX_PRINTED_ROWS} of ${rows.length}; --json has all)`
        : title,
    columns,
    rows: rows
      .slice(0, MAX_PRINTED_ROWS)
      .map((row) => row.map((cell) => (typeof cell === "number" ? Number(cell.toFixed(DECIMALS)) : cell))),
  };
}
