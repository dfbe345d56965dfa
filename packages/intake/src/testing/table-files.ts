import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Panel, USABLE } from "@chalkline/estimation/internal";
import Papa from "papaparse";
import { inject } from "vitest";
import { getPanelTables } from "../assemble/panel-tables.ts";
import type { FileRole } from "../fields/fields.ts";
import type { PanelFile } from "../options/read-options.ts";
import { buildSetAsideTable } from "../quality/set-aside.ts";
import { generateCsvBytes } from "../write/csv.ts";

export type Row = Record<string, string>;
export type Content = string | Uint8Array | Row[];

export function formatCsv(rows: Row[], config: Papa.UnparseConfig = {}) {
  return Papa.unparse(rows, { newline: "\n", ...config }) + (config.newline ?? "\n");
}

export function parseCsv(formatValue: string) {
  return Papa.parse<Row>(formatValue, { header: true, skipEmptyLines: true, delimiter: "," }).data;
}

export function createTempDirectory() {
  return mkdtempSync(join(inject("temporaryDirectory"), "files-"));
}

export function writeTempFile(name: string, content: Content, directory = createTempDirectory()) {
  writeFileSync(join(directory, name), Array.isArray(content) ? formatCsv(content) : content);
  return join(directory, name);
}

/** Writes `scores.csv`, `roster.csv` and so on. */
export function writeInputFiles(contents: Partial<Record<FileRole, Content>>): PanelFile[] {
  return Object.entries(contents).map(([role, content]) => ({
    role: role as FileRole,
    path: writeTempFile(`${role}.csv`, content),
  }));
}

/** The rows that models may use, as text. */
export function readUsableRows(panel: Panel, role: FileRole = "scores"): Row[] {
  const { length, setAside, columns, labels } = getPanelTables(panel).get(role)!;
  const formatValue = (field: string, value: number) =>
    labels.has(field) ? (labels.get(field)![value] ?? "") : Number.isNaN(value) ? "" : String(value);
  return Array.from({ length }, (_, row) => row)
    .filter((row) => setAside[row] === USABLE)
    .map((row) =>
      Object.fromEntries([...columns].map(([field, values]) => [field, formatValue(field, values[row])])),
    );
}

export function readSetAsideRows(panel: Panel) {
  return parseCsv(Buffer.concat([...generateCsvBytes(buildSetAsideTable(panel))]).toString());
}

export function omitFields(row: Row, ...fields: string[]): Row {
  return Object.fromEntries(Object.entries(row).filter(([field]) => !fields.includes(field)));
}

export function renameFields(row: Row, rename: (header: string) => string): Row {
  return Object.fromEntries(Object.entries(row).map(([header, cell]) => [rename(header), cell]));
}
