import { sum } from "@chalkline/estimation/internal";
import { type FileRole, getFieldKind } from "../fields/fields.ts";
import { checkCount, LIMITS } from "../diagnostics/limits.ts";
import { type Dictionary, mergeDictionaries } from "./dictionary.ts";
import { ColumnGatherer } from "./gather.ts";
import { type Cells, isText, getNumberAt, type RecordBatch, buildTextCells } from "./record-batch.ts";
import { SORT_KEYS, type Table, type Tables } from "./table.ts";

export type BatchesByRole = Map<FileRole, RecordBatch[]>;

type MutableBatch = RecordBatch & { readonly columns: Map<string, Cells> };

/**
 * Merges each role's batches into one table in key order, with shared id dictionaries. Clears `inputBatches`, so
 * that each column can be garbage-collected as soon as it is merged.
 */
export function mergeBatches(inputBatches: BatchesByRole): Tables {
  const batches = new Map(
    [...inputBatches].map(([role, roleBatches]) => [role, unifyFieldTypes(roleBatches)]),
  );
  inputBatches.clear();
  const allBatches = [...batches.values()].flat();
  const sharedFields = listFields(allBatches).filter((field) =>
    ["id", "subject"].includes(getFieldKind(field)),
  );
  const shared = new Map(sharedFields.map((field) => [field, buildDictionary(field, allBatches)]));
  checkCount("The files", "subjects", shared.get("subject")?.labels.length ?? 0, LIMITS.subjects);
  return new Map(
    [...batches].map(([role, roleBatches]) => [
      role,
      mergeTable(
        roleBatches,
        SORT_KEYS[role],
        (field) => shared.get(field) ?? buildDictionary(field, roleBatches),
      ),
    ]),
  );
}

function listFields(batches: readonly RecordBatch[]): string[] {
  return [...new Set(batches.flatMap(({ columns }) => [...columns.keys()]))].sort();
}

function buildDictionary(field: string, batches: readonly RecordBatch[]): Dictionary | undefined {
  const lists = batches.flatMap(({ columns }) => {
    const cells = columns.get(field);
    return cells !== undefined && isText(cells) ? [cells.labels] : [];
  });
  return lists.length > 0 ? mergeDictionaries(getFieldKind(field), lists) : undefined;
}

/** An extra column may be numeric in one file and text in another. It is then converted to text in all. */
function unifyFieldTypes(batches: readonly RecordBatch[]): MutableBatch[] {
  const containsText = (cells: Cells): boolean =>
    isText(cells) && cells.labels.some((label) => label !== null);
  const all = batches
    .flatMap(({ columns }) => [...columns])
    .filter(([field]) => getFieldKind(field) === "any");
  const textFields = new Set(all.filter(([, cells]) => containsText(cells)).map(([field]) => field));
  const numberFields = new Set(all.filter(([, cells]) => !isText(cells)).map(([field]) => field));
  return batches.map((batch) => {
    const columns = new Map(batch.columns);
    for (const field of numberFields) {
      const cells = columns.get(field);
      if (cells === undefined || containsText(cells)) continue;
      const getLabel = (row: number): string | null =>
        Number.isNaN(getNumberAt(cells, row)) ? null : String(getNumberAt(cells, row));
      if (textFields.has(field)) columns.set(field, buildTextCells(batch.line.length, getLabel));
      else if (isText(cells)) columns.delete(field);
    }
    return { ...batch, columns };
  });
}

const NARROW_FIELDS = new Map<string, new (length: number) => Int16Array | Int8Array | Uint8Array>([
  ["year", Int16Array],
  ["grade", Int8Array],
  ["subject", Uint8Array],
]);

function mergeTable(
  batches: readonly MutableBatch[],
  keys: readonly string[],
  getDictionary: (field: string) => Dictionary | undefined,
): Table {
  const length = sum(batches.map(({ line }) => line.length));
  checkCount("The files", "rows", length, LIMITS.rows);
  const dictionaries = new Map(listFields(batches).map((field) => [field, getDictionary(field)]));
  const gatherer = new ColumnGatherer(batches, length);
  for (const key of keys.toReversed()) if (dictionaries.has(key)) gatherer.sortBy(key, dictionaries.get(key));
  const table: Table = {
    length,
    file: gatherer.gatherRowMetadata(new Uint16Array(length), ({ file }) => file),
    line: gatherer.gatherRowMetadata(new Uint32Array(length), ({ line }) => line),
    setAside: gatherer.gatherRowMetadata(new Uint8Array(length), ({ setAside }) => setAside),
    columns: new Map(),
    labels: new Map(),
  };
  for (const [field, dictionary] of dictionaries) {
    const Integers = NARROW_FIELDS.get(field) ?? (dictionary && Int32Array);
    table.columns.set(
      field,
      Integers
        ? gatherer.gatherIntegers(new Integers(length), field, dictionary)
        : gatherer.gatherNumbers(field),
    );
    if (dictionary !== undefined) table.labels.set(field, dictionary.labels);
    for (const { columns } of batches) columns.delete(field);
  }
  return table;
}
