import { gatherCodes } from "../../arrays/gather.ts";
import { crossGroupings, type Partition } from "../common/grouping.ts";
import { type CellSums, type CellTerm, sumBlocks, sumBorders } from "./cell-sums.ts";

export interface TermProducts {
  readonly levels: number;
  /** Its columns for each level. */
  readonly size: number;
  /** Z′[X y]: a row for each level and column. */
  readonly border: Float64Array;
  /** For each of the last levels, how many identical levels it represents. See `mergeIdenticalLevels`. */
  readonly repeats: readonly number[];
}

/** The part of Z′Z between two terms, or within one: a small block for each pair of levels that share rows. */
export interface Coupling {
  readonly left: number;
  readonly right: number;
  readonly leftLevels: Int32Array;
  readonly rightLevels: Int32Array;
  readonly values: Float64Array;
}

/** The cross-products with Z on which the likelihood depends. */
export interface Products {
  readonly terms: readonly TermProducts[];
  /** The term that is eliminated first. It is on the left of its couplings. */
  readonly leading: number;
  readonly couplings: readonly Coupling[];
}

export type Terms = readonly CellTerm<Partition>[];

/** The indexes of `terms`, in descending order of total column count. */
export function orderBySize(terms: Terms): number[] {
  const countColumns = (t: number): number => terms[t].partition.levels * terms[t].zs.length;
  return terms.map((_, t) => t).sort((s, t) => countColumns(t) - countColumns(s));
}

function buildCoupling(sums: CellSums, terms: Terms, left: number, right: number): Coupling {
  const pairs = crossGroupings(terms[left].partition, terms[right].partition);
  return {
    left,
    right,
    leftLevels: gatherCodes(terms[left].partition.codes, pairs.firstRows),
    rightLevels: gatherCodes(terms[right].partition.codes, pairs.firstRows),
    values: sumBlocks(sums, pairs, terms[left].zs, terms[right].zs),
  };
}

export function formProducts(sums: CellSums, terms: Terms, order = orderBySize(terms)): Products {
  const borders = sumBorders(sums, terms);
  return {
    terms: terms.map(({ partition: { levels }, zs }, t) => ({
      levels,
      size: zs.length,
      border: borders[t],
      repeats: [],
    })),
    leading: order[0],
    couplings: order.flatMap((left, i) =>
      order.slice(i).map((right) => buildCoupling(sums, terms, left, right)),
    ),
  };
}
