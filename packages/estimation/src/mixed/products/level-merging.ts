import { Cholesky } from "../../linalg/cholesky.ts";
import { forEachBatch, CrossProductAccumulator } from "../../linalg/cross-products.ts";
import { groupIndexesByKey } from "../../linalg/lists.ts";
import { gatherCodes } from "../../arrays/gather.ts";
import { crossGroupings, groupEqualValues, type Partition, dropUnusedLevels } from "../common/grouping.ts";
import { type CellSums, createIndexRange, mergeCells, writeSums } from "./cell-sums.ts";
import { orderBySize, type Coupling, formProducts, type Products, type Terms } from "./products.ts";

/** Merging is skipped unless it leaves at most this fraction of the levels. */
const MAX_MERGED_FRACTION = 0.5;

/** Divides the cells further by Σ z·z for each pair of `zs`. It stops early once the parts are too many to merge. */
function divideByBlocks(start: Partition, { count, zCount, zz }: CellSums, zs: readonly number[]): Partition {
  const offsets = zs.flatMap((a, i) => zs.slice(i).map((b) => a * zCount + b));
  return offsets.reduce((parts, offset) => {
    if (parts.levels > MAX_MERGED_FRACTION * count) return parts;
    return crossGroupings(parts, groupEqualValues(zz, offset, zCount * zCount));
  }, start);
}

/** The cross-products of the border's rows, over the cells of each pool in turn, each row times its scale. */
function* iteratePoolProducts(
  sums: CellSums,
  zs: readonly number[],
  poolOfCell: Int32Array,
  pools: number,
  scales?: Float64Array,
): Generator<Float64Array> {
  const step = zs.length * sums.width;
  const products = new CrossProductAccumulator(step);
  const { batch } = products;
  const { starts, items } = groupIndexesByKey(poolOfCell, pools);
  for (let pool = 0; pool < pools; pool++) {
    forEachBatch(items.subarray(starts[pool], starts[pool + 1]), (cells) => {
      zs.forEach((z, a) => writeSums(sums, cells, z, batch.subarray(a * sums.width), step));
      for (let at = 0; scales && at < cells.length * step; at++)
        batch[at] *= scales[cells[Math.floor(at / step)]];
      products.addRows(cells.length);
    });
    yield products.flushSums();
  }
}

/** Rows whose cross-products are `total` − `between`, as many as there are columns. */
function buildSurrogateRows(total: Float64Array, between: Float64Array): Float64Array {
  const size = Math.sqrt(total.length);
  const { lower } = new Cholesky(
    total.map((product, at) => product - between[at]),
    size,
    total.filter((_, at) => at % (size + 1) === 0),
  );
  return lower.map((_, at) => lower[(at % size) * size + Math.floor(at / size)]);
}

/** Multiplies each of the equal blocks of `values` by its scale, in place. */
function scaleBlocks(values: Float64Array, scales: Float64Array): void {
  const step = values.length / scales.length;
  for (let block = 0; block < scales.length; block++)
    for (let at = block * step, end = at + step; at < end; at++) values[at] *= scales[block];
}

/**
 * Products with the same likelihood and far fewer levels of the largest term, if its levels are the cells and allow it.
 *
 * A class is the levels with the same blocks of Z′Z, such as students with two scores in one school and cohort. Rotating
 * m of them gives their sum over √m, and m − 1 contrasts that are coupled to no other level. A pool is all the
 * contrasts with one diagonal block. Only their number and their border's cross-products matter, so a few surrogates
 * with those cross-products replace them, and one level with no border is repeated to make up the number.
 */
export function mergeIdenticalLevels(sums: CellSums, terms: Terms): Products | undefined {
  const order = orderBySize(terms);
  const [leading, ...others] = order;
  const { partition, zs } = terms[leading];
  if (partition.levels < sums.count) return undefined;
  const singleGroup = { codes: new Int32Array(sums.count), levels: 1, firstRows: Int32Array.of(0) };
  const [first = singleGroup, ...rest] = others.map((t) => terms[t].partition);
  const classes = divideByBlocks(
    rest.reduce(crossGroupings, first),
    sums,
    Array.from(createIndexRange(sums.zCount)),
  );
  if (classes.levels > MAX_MERGED_FRACTION * sums.count) return undefined;
  const pools = divideByBlocks(singleGroup, sums, zs);
  const step = zs.length * sums.width;
  const levels = classes.levels + pools.levels * (step + 1);
  if (levels > MAX_MERGED_FRACTION * sums.count) return undefined;

  const merged = mergeCells(sums, classes);
  const mergedTerms = terms.map((term, t) => {
    const codes =
      t === leading ? createIndexRange(classes.levels) : gatherCodes(term.partition.codes, classes.firstRows);
    return {
      ...term,
      partition: dropUnusedLevels({ codes, levels: t === leading ? classes.levels : term.partition.levels }),
    };
  });
  const products = formProducts(merged, mergedTerms, order);

  // A class of m levels has m times the rows of its first cell.
  const countRows = ({ zz, zCount }: CellSums, cell: number): number => zz[cell * zCount * zCount];
  const counts = Float64Array.from(
    classes.firstRows,
    (cell, set) => countRows(merged, set) / countRows(sums, cell),
  );
  const scales = counts.map((count) => 1 / Math.sqrt(count));
  const poolOfSet = gatherCodes(pools.codes, classes.firstRows);
  const repeats = Array<number>(pools.levels).fill(-step);
  poolOfSet.forEach((pool, set) => (repeats[pool] += counts[set] - 1));

  // The levels are the classes, then each pool's surrogates, then each pool's repeated level.
  const border = new Float64Array(levels * step);
  border.set(products.terms[leading].border);
  scaleBlocks(border.subarray(0, classes.levels * step), scales);
  const between = [...iteratePoolProducts(merged, zs, poolOfSet, pools.levels, scales)];
  [...iteratePoolProducts(sums, zs, pools.codes, pools.levels)].forEach((total, pool) =>
    border.set(buildSurrogateRows(total, between[pool]), (classes.levels + pool * step) * step),
  );

  const surrogateCells = Array.from(pools.firstRows).flatMap((cell) => Array<number>(step).fill(cell));
  const originals = [...classes.firstRows, ...surrogateCells, ...pools.firstRows];
  const offsets = zs.flatMap((a) => zs.map((b) => a * sums.zCount + b));
  const couplings = products.couplings.map((coupling): Coupling => {
    if (coupling.left !== leading) return coupling;
    if (coupling.right !== leading) {
      scaleBlocks(coupling.values, scales);
      return coupling;
    }
    const blocks = originals.flatMap((cell) => offsets.map((at) => sums.zz[cell * sums.zCount ** 2 + at]));
    const all = createIndexRange(levels);
    return { ...coupling, leftLevels: all, rightLevels: all, values: Float64Array.from(blocks) };
  });
  return {
    leading,
    couplings,
    terms: products.terms.with(leading, { levels, size: zs.length, border, repeats }),
  };
}
