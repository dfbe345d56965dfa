import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import {
  NO_GRADE,
  type Panel,
  UNIT_KIND_DEFINITIONS,
  UNIT_KINDS,
  USABLE,
} from "@chalkline/estimation/internal";
import { getPanelTables } from "../assemble/panel-tables.ts";
import { gatherValues, filterRowIndexes } from "../assemble/record-batch.ts";
import type { Table, Values } from "../assemble/table.ts";
import type { FileRole } from "../fields/fields.ts";
import type { PanelFile } from "../options/read-options.ts";
import type { OutputColumn, OutputTable } from "./output-table.ts";
import { type OutputFormat, writeTable } from "./write-table.ts";

/**
 * Writes a panel's usable rows in the product's own layout, as `scores.csv`, `roster.csv` and so on. Where nothing
 * is set aside, row i of a table is on line i + 2.
 */
export async function writePanelFiles(
  panel: Panel,
  directory: string,
  format: OutputFormat = "csv",
): Promise<PanelFile[]> {
  await mkdir(directory, { recursive: true });
  const files: PanelFile[] = [];
  for (const [role, table] of getPanelTables(panel)) {
    const path = getPanelFilePath(panel, directory, role, format);
    await writeTable(buildRoleTable(panel, role, table), path, format);
    files.push({ role, path });
  }
  return files;
}

const SIMULATED = "simulated-";

/** Simulated data stays labelled as such. */
export function getPanelFilePath(
  panel: Panel,
  directory: string,
  role: FileRole,
  format: OutputFormat,
): string {
  const label = panel.files.some((name) => name.startsWith(SIMULATED)) ? SIMULATED : "";
  return join(directory, `${label}${role}.${format}`);
}

function buildRoleTable(panel: Panel, role: FileRole, table: Table): OutputTable {
  const isAllUsable = table.setAside.every((reason) => reason === USABLE);
  const rows = isAllUsable
    ? undefined
    : filterRowIndexes(table.length, (row) => table.setAside[row] === USABLE);
  const selectUsable = (values: Values): Values =>
    rows === undefined ? values : gatherValues(values, rows, values.slice(0, rows.length));
  const columns = [...table.columns].map(([field, values]): [string, OutputColumn] => {
    if (field === "grade" && values.includes(NO_GRADE))
      return [field, buildGradeColumn(selectUsable(values))];
    const labels = table.labels.get(field);
    return [
      field,
      labels === undefined
        ? selectUsable(values)
        : { kind: "factor", codes: selectUsable(values) as Int32Array, labels },
    ];
  });
  // Names go in the smallest file that can hold them.
  const nameHolders = {
    teacher: panel.teacherYears ? "teachers" : panel.roster ? "roster" : "scores",
    school: panel.schoolYears ? "schools" : "scores",
    district: "scores",
  };
  for (const unit of UNIT_KINDS) {
    const codes = table.columns.get(`${unit}_id`);
    const labels = UNIT_KIND_DEFINITIONS[unit].getNames(panel).map((name) => name ?? "");
    if (nameHolders[unit] !== role || codes === undefined || labels.every((name) => name === "")) continue;
    columns.push([`${unit}_name`, { kind: "factor", codes: selectUsable(codes) as Int32Array, labels }]);
  }
  return columns;
}

/** Grades as text, with `EOCT` for `NO_GRADE`. A grade's code is the grade plus 1, since the lowest is −1. */
function buildGradeColumn(grades: Values): OutputColumn {
  const labels = ["PK", ...Array.from({ length: NO_GRADE }, (_, grade) => String(grade)), "EOCT"];
  return { kind: "factor", codes: Int32Array.from(grades, (grade) => grade + 1), labels };
}
