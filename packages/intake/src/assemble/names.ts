import { MISSING, type Panel, UNIT_KIND_DEFINITIONS, type UnitKind } from "@chalkline/estimation/internal";
import { type RecordBatch, getTextAt, buildTextCells } from "./record-batch.ts";
import { getColumn, getLabels, type Tables } from "./table.ts";

/** Makes `teacher_name` from first and last names, where a file has only those. */
export function deriveFullNames(batch: RecordBatch): RecordBatch {
  const columns = new Map(batch.columns);
  const [first, last] = ["teacher_first_name", "teacher_last_name"].map((field) => {
    columns.delete(field);
    return batch.columns.get(field);
  });
  if ((first ?? last) === undefined || columns.has("teacher_name")) return { ...batch, columns };
  const joined = new Map<string | null, Map<string | null, string | null>>();
  const getFullName = (row: number): string | null => {
    const firstName = getTextAt(first, row);
    const lastName = getTextAt(last, row);
    const byLastName = joined.getOrInsertComputed(firstName, () => new Map<string | null, string | null>());
    return byLastName.getOrInsertComputed(lastName, () => [firstName, lastName].join(" ").trim() || null);
  };
  return { ...batch, columns: columns.set("teacher_name", buildTextCells(batch.line.length, getFullName)) };
}

export function getNamesById(panel: Panel | undefined, unit: UnitKind): Map<string, string | null> {
  if (!panel) return new Map();
  const { getIds, getNames } = UNIT_KIND_DEFINITIONS[unit];
  const names = getNames(panel);
  return new Map(getIds(panel).map((id, code) => [id, names[code]]));
}

/** Each unit's name in its latest year. The unit's own file comes before the roster, and that before the scores. */
export function resolveNamesByCode(
  tables: Tables,
  unit: UnitKind,
  ids: readonly string[],
  previousPanel?: Panel,
): (string | null)[] {
  const known = getNamesById(previousPanel, unit);
  const names = ids.map((id) => known.get(id) ?? null);
  for (const role of ["scores", "roster", "teachers", "schools"] as const) {
    const table = tables.get(role);
    const [code, name] = [`${unit}_id`, `${unit}_name`].map((field) => table?.columns.get(field));
    if (table === undefined || code === undefined || name === undefined) continue;
    const year = getColumn(table, "year");
    const chosen = new Int32Array(ids.length).fill(MISSING);
    for (let row = 0; row < table.length; row++) {
      if (code[row] === MISSING || name[row] === MISSING) continue;
      const best = chosen[code[row]];
      if (best === MISSING || (year[row] - year[best] || name[best] - name[row]) > 0) chosen[code[row]] = row;
    }
    const labels = getLabels(table, `${unit}_name`);
    chosen.forEach((row, unitCode) => {
      if (row !== MISSING) names[unitCode] = labels[name[row]];
    });
  }
  return names;
}
