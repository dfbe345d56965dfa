import Papa from "papaparse";
import { getFactorLabels, type OutputCell, type OutputColumn, getStoredCells } from "./output-table.ts";

const PLAIN_TEXT = /^\w(?:[\w .:/-]*\w)?$/;
/** What a spreadsheet would run as a formula, even after white space. */
const FORMULA_START = /^(?:\s*[=+\-@]|[\t\r])/;
/** Excel splits on semicolons in much of the world, which must not start a cell inside ours. */
const OTHER_DELIMITER = /[;\t]/;
const [COMMA, START_OF_NULL] = Buffer.from(",n");

/** A range of one column as CSV: cell i is the `lengths[i]` bytes from `starts[i]`. */
export interface CellBytes {
  readonly bytes: Buffer;
  readonly starts: Int32Array;
  readonly lengths: Int32Array;
}

export function formatCell(cell: OutputCell): string {
  if (typeof cell === "number" && !Number.isFinite(cell)) return "";
  if (typeof cell !== "string") return String(cell ?? "");
  if (cell === "" || PLAIN_TEXT.test(cell)) return cell;
  return Papa.unparse([[cell]], { escapeFormulae: FORMULA_START, quotes: OTHER_DELIMITER.test(cell) });
}

export function encodeCells(column: OutputColumn, start: number, end: number): CellBytes {
  const stored = getStoredCells(column).slice(start, end);
  const labels = getFactorLabels(column);
  if (labels !== undefined) return encodeTexts(stored, (code) => labels[code as number]);
  const cells = copyToArray(stored);
  const areNumbers = cells.every((cell) => typeof cell === "number" || cell == null);
  return areNumbers ? encodeNumbers(cells) : encodeTexts(cells, (cell) => cell);
}

/** `Array.from` takes ten times as long. */
function copyToArray(cells: ArrayLike<OutputCell>): OutputCell[] {
  const list = new Array<OutputCell>(cells.length);
  for (let i = 0; i < cells.length; i++) list[i] = cells[i];
  return list;
}

/** JSON spells numbers as `String` does, in half the time, and has null for an empty cell. */
function encodeNumbers(cells: readonly OutputCell[]): CellBytes {
  const bytes = Buffer.from(JSON.stringify(cells), "latin1");
  bytes[bytes.length - 1] = COMMA;
  const starts = new Int32Array(cells.length);
  const lengths = new Int32Array(cells.length);
  for (let i = 0, offset = 1; i < cells.length; i++, offset++) {
    starts[i] = offset;
    while (bytes[offset] !== COMMA) offset++;
    if (bytes[starts[i]] !== START_OF_NULL) lengths[i] = offset - starts[i];
  }
  return { bytes, starts, lengths };
}

/** Each distinct cell is formatted once. */
function encodeTexts(keys: ArrayLike<OutputCell>, getCell: (key: OutputCell) => OutputCell): CellBytes {
  const starts = new Int32Array(keys.length);
  const lengths = new Int32Array(keys.length);
  const firstIndexes = new Map<OutputCell, number>();
  const distinct: Buffer[] = [];
  for (let i = 0, size = 0; i < keys.length; i++) {
    const same = i > 0 && keys[i] === keys[i - 1] ? i - 1 : firstIndexes.get(keys[i]);
    if (same === undefined) {
      const cell = Buffer.from(formatCell(getCell(keys[i])));
      firstIndexes.set(keys[i], i);
      distinct.push(cell);
      starts[i] = size;
      size += lengths[i] = cell.length;
    } else {
      starts[i] = starts[same];
      lengths[i] = lengths[same];
    }
  }
  return { bytes: Buffer.concat(distinct), starts, lengths };
}
