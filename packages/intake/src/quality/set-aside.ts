import { MISSING, type Panel, SET_ASIDE_REASONS, USABLE } from "@chalkline/estimation/internal";
import { getPanelTables } from "../assemble/panel-tables.ts";
import { filterRowIndexes } from "../assemble/record-batch.ts";
import type { Table } from "../assemble/table.ts";
import { type OutputCell, type OutputTable, buildOutputTable } from "../write/output-table.ts";

const SHOWN_FIELDS = [
  "student_id",
  "teacher_id",
  "school_id",
  "unit_id",
  "year",
  "grade",
  "subject",
  "score",
];

/** Every row that no model sees, by file and line. It holds student ids, unlike the quality report. */
export function buildSetAsideTable(panel: Panel): OutputTable {
  const rows = [...getPanelTables(panel).values()]
    .flatMap((table) =>
      filterRowIndexes(table.length, (row) => table.setAside[row] !== USABLE).map((row) => ({ table, row })),
    )
    .sort((a, b) => a.table.file[a.row] - b.table.file[b.row] || a.table.line[a.row] - b.table.line[b.row]);
  return [
    ...buildOutputTable(rows, {
      file: ({ table, row }) => panel.files[table.file[row]],
      line: ({ table, row }) => table.line[row],
      reason: ({ table, row }) => SET_ASIDE_REASONS[table.setAside[row]],
    }),
    ...SHOWN_FIELDS.map(
      (field) => [field, rows.map(({ table, row }) => getCell(table, field, row))] as const,
    ),
  ];
}

function getCell({ columns, labels }: Table, field: string, row: number): OutputCell {
  const value = columns.get(field)?.[row];
  if (value === undefined || (value === MISSING && field !== "score")) return null;
  return labels.get(field)?.[value] ?? value;
}
