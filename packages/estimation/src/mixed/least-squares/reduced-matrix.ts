import { gatherCodes, listUnmarkedIndexes } from "../../arrays/gather.ts";
import { countCodes, sortIntoGroups } from "../../arrays/grouping.ts";
import { sumByGroup } from "../../regression/index.ts";
import { crossGroupings, type Partition } from "../common/grouping.ts";

export function sumByLevel(values: Float64Array, { codes, levels }: Partition): Float64Array {
  return sumByGroup(values, { codes, count: levels });
}

/** Sparse vectors: vector k has `values[i]` in `columns[i]`, for i from `starts[k]` up to `starts[k + 1]`. */
interface SparseVectors {
  readonly starts: Int32Array;
  readonly columns: Int32Array;
  readonly values: Float64Array;
}

/**
 * D′WD − D′WL·(L′WL)⁻¹·L′WD, where L indicates the levels of `largest`, D those of `others` side by side, and W holds
 * the weights. It is never formed, but kept as Σ u·u′ − Σ v·v′.
 */
export class ReducedMatrix {
  /** u: one for each combination of the levels of `others`. */
  private readonly added: SparseVectors;
  /** v: one for each level of `largest`, from its cells. A cell is a combination within such a level. */
  private readonly subtracted: SparseVectors;

  /** @param offsets The first column of each of `others`, of which there must be at least one. */
  constructor(
    largest: Partition,
    others: readonly Partition[],
    offsets: readonly number[],
    weights: Float64Array,
  ) {
    const combinations = others.reduce(crossGroupings);
    const cells = crossGroupings(largest, combinations);
    const levels = gatherCodes(largest.codes, cells.firstRows);
    const cellCounts = gatherCodes(countCodes(levels, largest.levels), levels);
    // A level with one cell adds as much as it subtracts.
    const isAlone = new Uint8Array(levels.length);
    for (let cell = 0; cell < levels.length; cell++) isAlone[cell] = Number(cellCounts[cell] === 1);
    const kept = listUnmarkedIndexes(isAlone);
    // Vectors of one length are adjacent, which makes the branches of a product predictable.
    const { order, starts } = sortIntoGroups([gatherCodes(cellCounts, kept), gatherCodes(levels, kept)]);
    const sortedCells = gatherCodes(kept, order);
    const cellCombinations = gatherCodes(combinations.codes, gatherCodes(cells.firstRows, sortedCells));

    const allWeights = sumByLevel(weights, cells);
    const levelWeights = sumByGroup(allWeights, { codes: levels, count: largest.levels });
    const cellValues = new Float64Array(sortedCells.length);
    const combinationWeights = new Float64Array(combinations.levels);
    for (let i = 0; i < sortedCells.length; i++) {
      const cell = sortedCells[i];
      combinationWeights[cellCombinations[i]] += allWeights[cell];
      cellValues[i] = allWeights[cell] / Math.sqrt(levelWeights[levels[cell]]);
    }
    const columns = others.map(({ codes }, j) =>
      gatherCodes(codes, combinations.firstRows).map((code) => offsets[j] + code),
    );
    const eachCombination = Int32Array.from({ length: combinations.levels + 1 }, (_, index) => index);
    this.added = buildVectors(eachCombination, eachCombination, combinationWeights.map(Math.sqrt), columns);
    this.subtracted = buildVectors(starts, cellCombinations, cellValues, columns);
  }

  /** Overwrites `product` with the matrix times `vector`. */
  multiply(vector: Float64Array, product: Float64Array): void {
    product.fill(0);
    addOuterProducts(1, this.added, vector, product);
    addOuterProducts(-1, this.subtracted, vector, product);
  }
}

/** Puts each of `entryValues` in all the columns of its combination. `entryStarts` divides the entries into vectors. */
function buildVectors(
  entryStarts: Int32Array,
  entryCombinations: Int32Array,
  entryValues: Float64Array,
  columnsByFactor: readonly Int32Array[],
): SparseVectors {
  const width = columnsByFactor.length;
  const columns = new Int32Array(width * entryValues.length);
  const values = new Float64Array(columns.length);
  columnsByFactor.forEach((factorColumns, factor) => {
    for (let i = 0; i < entryValues.length; i++) {
      columns[width * i + factor] = factorColumns[entryCombinations[i]];
      values[width * i + factor] = entryValues[i];
    }
  });
  return { starts: entryStarts.map((start) => width * start), columns, values };
}

/** Adds `sign` × Σ v·v′ × `vector` to `product`. */
function addOuterProducts(
  sign: number,
  { starts, columns, values }: SparseVectors,
  vector: Float64Array,
  product: Float64Array,
): void {
  for (let k = 1, start = 0; k < starts.length; k++) {
    const end = starts[k];
    let total = 0;
    for (let i = start; i < end; i++) total += values[i] * vector[columns[i]];
    total *= sign;
    for (; start < end; start++) product[columns[start]] += values[start] * total;
  }
}
