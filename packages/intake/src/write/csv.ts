import { type CellBytes, encodeCells, formatCell } from "./cell-bytes.ts";
import { type OutputTable, getRowCount } from "./output-table.ts";

const BATCH_CELLS = 2 ** 14;
const [COMMA, LINE_FEED] = Buffer.from(",\n");

/** Leave out the header to go on with a table that is written batch by batch. */
export function* generateCsvChunks(table: OutputTable, options?: { header: boolean }): Generator<string> {
  for (const bytes of generateCsvBytes(table, options)) yield bytes.toString();
}

/** Whole rows at a time, in UTF-8. */
export function* generateCsvBytes(table: OutputTable, { header = true } = {}): Generator<Buffer> {
  const length = getRowCount(table);
  const batchRows = Math.ceil(BATCH_CELLS / table.length);
  if (header) yield Buffer.from(`${table.map(([name]) => formatCell(name)).join(",")}\n`);
  for (let start = 0; start < length; start += batchRows) {
    const end = Math.min(length, start + batchRows);
    yield joinRows(table.map(([, column]) => encodeCells(column, start, end)));
  }
}

/** Goes column by column, so that each loop meets one set of arrays. */
function joinRows(columns: readonly CellBytes[]): Buffer {
  const rows = columns[0].lengths.length;
  const next = new Int32Array(rows + 1);
  for (const { lengths } of columns) for (let row = 0; row < rows; row++) next[row + 1] += lengths[row] + 1;
  for (let row = 0; row < rows; row++) next[row + 1] += next[row];
  const out = Buffer.allocUnsafe(next[rows]);
  columns.forEach((column, i) => copyCells(column, i < columns.length - 1 ? COMMA : LINE_FEED, out, next));
  return out;
}

function copyCells(
  { bytes, starts, lengths }: CellBytes,
  terminator: number,
  out: Buffer,
  next: Int32Array,
): void {
  const source = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const target = new DataView(out.buffer, out.byteOffset, out.length);
  for (let row = 0; row < starts.length; row++) {
    const end = starts[row] + lengths[row];
    let from = starts[row];
    let to = next[row];
    for (; from + 4 <= end; from += 4, to += 4) target.setInt32(to, source.getInt32(from, true), true);
    while (from < end) out[to++] = bytes[from++];
    out[to] = terminator;
    next[row] = to + 1;
  }
}
