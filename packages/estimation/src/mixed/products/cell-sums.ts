import { BATCH_ROWS, forEachBatch, CrossProductAccumulator } from "../../linalg/cross-products.ts";
import { MISSING } from "../../panel/column.ts";
import type { Grouping } from "../common/design.ts";

/** Rows with a smaller fraction of nonzero entries than this are faster without the dense kernel. */
const SPARSE_THRESHOLD = 0.2;

/** The data summed within cells, such as classes. Below, z is one of: a column of ones, then each random slope. */
export interface CellSums {
  readonly count: number;
  /** The number of columns of [X y]. */
  readonly width: number;
  readonly zCount: number;
  /** Σ z·z for each cell and each pair of z. */
  readonly zz: Float64Array;
  /** The columns of [X y] that vary within cells. */
  readonly varying: Int32Array;
  /** Σ z·x for each cell, z and varying column. */
  readonly zx: Float64Array;
  /** The columns that are constant within cells, which the pass over the rows skips. */
  readonly constant: readonly ConstantTerm[];
}

/** A cell has `values[code] − shift` in column `first` or, with no values, 1 in column `first + code`. */
export interface ConstantTerm {
  readonly first: number;
  /** By cell. */
  readonly codes: Int32Array;
  readonly values?: Float64Array;
  readonly shift: number;
}

/** A random term or the absorbed factor, with one level code for each cell. */
export interface CellTerm<Levels extends Grouping = Grouping> {
  readonly partition: Levels;
  /** Which z each of its columns is. */
  readonly zs: readonly number[];
}

export function createIndexRange(count: number): Int32Array {
  const list = new Int32Array(count);
  for (let i = 0; i < count; i++) list[i] = i;
  return list;
}

/** Writes Σ z·x for every column x of [X y]: a row for each of `cells`, `step` apart. */
export function writeSums(
  sums: CellSums,
  cells: Int32Array,
  z: number,
  target: Float64Array,
  step: number,
): void {
  const { width, zCount, zz, varying, zx, constant } = sums;
  for (let i = 0; i < cells.length; i++) {
    const cell = cells[i];
    const row = i * step;
    const zSum = zz[cell * zCount * zCount + z];
    if (constant.length > 0) for (let j = 0; j < width; j++) target[row + j] = 0;
    for (let j = 0, at = (cell * zCount + z) * varying.length; j < varying.length; j++)
      target[row + varying[j]] = zx[at + j];
    for (let term = 0; term < constant.length; term++) {
      const { first, codes, values, shift } = constant[term];
      if (values) target[row + first] = zSum * (values[codes[cell]] - shift);
      else if (codes[cell] !== MISSING) target[row + first + codes[cell]] = zSum;
    }
  }
}

function addToLevels(
  rows: Float64Array,
  cells: Int32Array,
  width: number,
  { partition: { codes }, zs }: CellTerm,
  border: Float64Array,
): void {
  const step = zs.length * width;
  for (let i = 0; i < cells.length; i++) {
    for (let j = 0, at = codes[cells[i]] * step; j < width; j++) border[at + j] += rows[i * width + j];
  }
}

/** Z′[X y] of each term: a row for each level and column. */
export function sumBorders(sums: CellSums, terms: readonly CellTerm[]): Float64Array[] {
  const { count, width, zCount } = sums;
  const borders = terms.map(({ partition, zs }) => new Float64Array(partition.levels * zs.length * width));
  const rows = new Float64Array(BATCH_ROWS * width);
  forEachBatch(createIndexRange(count), (cells) => {
    for (let z = 0; z < zCount; z++) {
      writeSums(sums, cells, z, rows, width);
      terms.forEach((term, t) => {
        const column = term.zs.indexOf(z);
        if (column >= 0) addToLevels(rows, cells, width, term, borders[t].subarray(column * width));
      });
    }
  });
  return borders;
}

/** For each level, its cells' total of Σ z·z for each z of `left` with each of `right`. */
export function sumBlocks(
  { count, zCount, zz }: CellSums,
  { codes, levels }: Grouping,
  left: readonly number[],
  right: readonly number[],
): Float64Array {
  const offsets = left.flatMap((a) => right.map((b) => a * zCount + b));
  const step = offsets.length;
  const blocks = new Float64Array(levels * step);
  for (let entry = 0; entry < step; entry++) {
    for (let cell = 0, at = offsets[entry]; cell < count; cell++, at += zCount * zCount)
      blocks[codes[cell] * step + entry] += zz[at];
  }
  return blocks;
}

/** The same sums over unions of cells. */
export function mergeCells(sums: CellSums, partition: Grouping): CellSums {
  const zs = Array.from(createIndexRange(sums.zCount));
  const [zx] = sumBorders(sums, [{ partition, zs }]);
  const zz = sumBlocks(sums, partition, zs, zs);
  return { ...sums, count: partition.levels, zz, varying: createIndexRange(sums.width), zx, constant: [] };
}

/** Adds x·x′ for each row x of a batch that is mostly zeros. */
function addSparseRows(batch: Float64Array, rows: number, width: number, total: Float64Array): void {
  const filled = new Int32Array(width);
  for (let row = 0; row < rows * width; row += width) {
    let count = 0;
    for (let j = 0; j < width; j++) if (batch[row + j] !== 0) filled[count++] = j;
    for (let a = 0; a < count; a++) {
      for (let b = 0; b < count; b++)
        total[filled[a] * width + filled[b]] += batch[row + filled[a]] * batch[row + filled[b]];
    }
  }
}

/** [X y]′[X y] as it would be if every row had its cell's means. That is exact where a column is constant. */
export function computeBetweenCellProducts(sums: CellSums): Float64Array {
  const { count, width, zCount, zz, varying, constant } = sums;
  const products = new CrossProductAccumulator(width);
  const { batch } = products;
  const sparse =
    varying.length + constant.length < SPARSE_THRESHOLD * width && new Float64Array(width * width);
  forEachBatch(createIndexRange(count), (cells) => {
    writeSums(sums, cells, 0, batch, width);
    for (let i = 0; i < cells.length; i++) {
      const scale = 1 / Math.sqrt(zz[cells[i] * zCount * zCount]);
      for (let at = i * width, end = at + width; at < end; at++) batch[at] *= scale;
    }
    if (sparse) addSparseRows(batch, cells.length, width, sparse);
    else products.addRows(cells.length);
  });
  return sparse || products.flushSums();
}
