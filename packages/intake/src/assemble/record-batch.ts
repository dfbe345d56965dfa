import { MISSING } from "@chalkline/estimation/internal";
import type { Codes } from "../formats/table-file.ts";

/** Labels may repeat and stand in any order. A null label, like the code MISSING, is an empty cell. */
export interface TextCells {
  readonly codes: Codes;
  readonly labels: readonly (string | null)[];
}

/** Without `codes`, there is a value for each row. NaN is an empty cell. */
export interface NumberCells {
  readonly codes?: Codes;
  readonly values: ArrayLike<number>;
}

export type Cells = TextCells | NumberCells;

/** Records with their own dictionaries, in no order: part of a file, an earlier panel, or corrections. */
export interface RecordBatch {
  readonly file: number | Uint16Array;
  readonly line: Uint32Array;
  readonly setAside: Uint8Array;
  readonly columns: ReadonlyMap<string, Cells>;
}

export function isText(cells: Cells): cells is TextCells {
  return "labels" in cells;
}

export function getTextAt(cells: Cells | undefined, row: number): string | null {
  return cells !== undefined && isText(cells) ? (cells.labels[cells.codes[row]] ?? null) : null;
}

export function getNumberAt(cells: Cells | undefined, row: number): number {
  return cells === undefined || isText(cells) ? NaN : cells.values[cells.codes?.[row] ?? row];
}

export function isEmptyAt(cells: Cells, row: number): boolean {
  return isText(cells) ? getTextAt(cells, row) === null : Number.isNaN(getNumberAt(cells, row));
}

/** Whether the dictionary has an empty value. Does not scan the rows. */
export function canContainEmpty(cells: Cells): boolean {
  return isText(cells) ? cells.labels.includes(null) : Array.from(cells.values).includes(NaN);
}

/** Text cells from one label for each row. */
export function buildTextCells(length: number, getLabel: (row: number) => string | null): TextCells {
  const codesByLabel = new Map<string, number>();
  const codes = new Int32Array(length);
  for (let row = 0; row < length; row++) {
    const label = getLabel(row);
    let code = label === null ? MISSING : codesByLabel.get(label);
    if (code === undefined) codesByLabel.set(label as string, (code = codesByLabel.size));
    codes[row] = code;
  }
  return { codes, labels: [...codesByLabel.keys()] };
}

/** Selects `rows` from `batch`, and nulls the labels that only other rows use. */
export function selectRows(batch: RecordBatch, rows: readonly number[]): RecordBatch {
  const select = (cells: Cells): Cells => {
    if (!isText(cells) && cells.codes === undefined) {
      return { values: gatherValues(cells.values, rows, new Float64Array(rows.length)) };
    }
    const codes = gatherValues(cells.codes as Codes, rows, new Int32Array(rows.length));
    if (!isText(cells)) return { codes, values: cells.values };
    const isUsed = new Uint8Array(cells.labels.length);
    for (let row = 0; row < codes.length; row++) if (codes[row] !== MISSING) isUsed[codes[row]] = 1;
    return { codes, labels: cells.labels.map((label, code) => (isUsed[code] ? label : null)) };
  };
  const { file, line, setAside } = batch;
  return {
    file: typeof file === "number" ? file : gatherValues(file, rows, new Uint16Array(rows.length)),
    line: gatherValues(line, rows, new Uint32Array(rows.length)),
    setAside: gatherValues(setAside, rows, new Uint8Array(rows.length)),
    columns: new Map([...batch.columns].map(([field, cells]) => [field, select(cells)])),
  };
}

/** Fills `target` with the values in the given rows. */
export function gatherValues<Target extends Record<number, number>>(
  values: ArrayLike<number>,
  rows: readonly number[],
  target: Target,
): Target {
  const cells: Record<number, number> = target;
  for (let i = 0; i < rows.length; i++) cells[i] = values[rows[i]];
  return target;
}

export function filterRowIndexes(length: number, predicate: (row: number) => boolean): number[] {
  const rows: number[] = [];
  for (let row = 0; row < length; row++) if (predicate(row)) rows.push(row);
  return rows;
}
