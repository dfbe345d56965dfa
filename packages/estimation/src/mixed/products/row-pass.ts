import { BATCH_ROWS, CrossProductAccumulator } from "../../linalg/cross-products.ts";
import { MISSING } from "../../panel/column.ts";
import type { Grouping } from "../common/design.ts";
import type { CellSums } from "./cell-sums.ts";
import type { IndexedTerm } from "./fixed-layout.ts";

export interface RowSums extends Pick<CellSums, "varying" | "zx" | "zz"> {
  /** The varying columns' cross-products over all rows. */
  readonly products: Float64Array;
}

interface Batch {
  readonly values: Float64Array;
  readonly firstRow: number;
  readonly rows: number;
}

function writeShifted(
  { values, firstRow, rows }: Batch,
  start: number,
  source: Float64Array,
  shift: number,
): void {
  for (let row = 0; row < rows; row++) values[start + row] = source[firstRow + row] - shift;
}

function writeIndicators(batch: Batch, start: number, codes: Int32Array, source?: Float64Array): void {
  const { values, firstRow, rows } = batch;
  for (let row = 0; row < rows; row++) {
    const code = codes[firstRow + row];
    if (code !== MISSING) values[start + code * BATCH_ROWS + row] = source ? source[firstRow + row] : 1;
  }
}

function writeTerms(batch: Batch, terms: readonly IndexedTerm[], shifts: Float64Array): void {
  let start = 0;
  for (const { term, first, width } of terms) {
    if (term.kind === "intercept") batch.values.fill(1, start, start + BATCH_ROWS);
    if (term.kind === "numeric") writeShifted(batch, start, term.values, shifts[first]);
    if (term.kind === "factor") {
      batch.values.fill(0, start, start + width * BATCH_ROWS);
      writeIndicators(batch, start, term.codes, term.values);
    }
    start += width * BATCH_ROWS;
  }
}

/** Adds z times each of the batch's `width` columns to the rows' cells, which lie `step` apart in `sums`. */
function addToCells(
  batch: Batch,
  width: number,
  cells: Int32Array,
  sums: Float64Array,
  step: number,
  z?: Float64Array,
): void {
  const { values, firstRow, rows } = batch;
  // A cell's rows are mostly contiguous, and each run is summed before it is stored.
  for (let start = 0, end = 1; start < rows; start = end++) {
    const cell = cells[firstRow + start];
    while (end < rows && cells[firstRow + end] === cell) end++;
    for (let j = 0, column = 0; j < width; j++, column += BATCH_ROWS) {
      let total = 0;
      if (z) for (let row = start; row < end; row++) total += z[firstRow + row] * values[column + row];
      else for (let row = start; row < end; row++) total += values[column + row];
      sums[cell * step + j] += total;
    }
  }
}

/** Accumulates the cell sums and cross-products in a single pass over the rows. */
export function sumRows(
  cells: Grouping,
  terms: readonly IndexedTerm[],
  shifts: Float64Array,
  slopes: readonly Float64Array[],
): RowSums {
  const varying = Int32Array.from(
    terms.flatMap(({ first, width }) => Array.from({ length: width }, (_, j) => first + j)),
  );
  const width = varying.length;
  const zs = [undefined, ...slopes];
  const zx = new Float64Array(cells.levels * zs.length * width);
  const zz = new Float64Array(cells.levels * zs.length ** 2);
  const products = new CrossProductAccumulator(width);
  const zValues = new Float64Array(zs.length * BATCH_ROWS).fill(1);

  for (let firstRow = 0; firstRow < cells.codes.length; firstRow += BATCH_ROWS) {
    const rows = Math.min(BATCH_ROWS, cells.codes.length - firstRow);
    const batch = { values: products.batch, firstRow, rows };
    const zBatch = { values: zValues, firstRow, rows };
    writeTerms(batch, terms, shifts);
    slopes.forEach((slope, i) => writeShifted(zBatch, (i + 1) * BATCH_ROWS, slope, 0));
    products.addColumns(rows);
    zs.forEach((z, i) => {
      addToCells(batch, width, cells.codes, zx.subarray(i * width), zs.length * width, z);
      addToCells(zBatch, zs.length, cells.codes, zz.subarray(i * zs.length), zs.length ** 2, z);
    });
  }
  return { varying, products: products.flushSums(), zx, zz };
}
