import { type Column, type Factor, MISSING } from "../../panel/column.ts";
import { findLowerBound } from "../../statistics/ranks.ts";

/** Whole numbers up to this many times the rows, as ids mostly are, are ranked by a table in place of a sort. */
const TABLE_PER_ROW = 8;

interface Ranking {
  readonly distinct: ArrayLike<number>;
  readonly getRank: (value: number) => number;
}

function rankByTable(values: Float64Array): Ranking | undefined {
  let largest = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value > largest) largest = value;
    if (value !== value >>> 0 && !Number.isNaN(value)) return undefined;
  }
  if (largest > TABLE_PER_ROW * values.length) return undefined;
  const ranks = new Int32Array(largest + 1);
  for (let row = 0; row < values.length; row++) if (values[row] >= 0) ranks[values[row] >>> 0] = 1;
  const distinct: number[] = [];
  for (let value = 0; value <= largest; value++) if (ranks[value]) ranks[value] = distinct.push(value) - 1;
  return { distinct, getRank: (value) => ranks[value >>> 0] };
}

function rankBySorting(values: Float64Array): Ranking {
  // NaN sorts last.
  const sorted = values.toSorted();
  let count = 0;
  for (let i = 0; i < sorted.length && !Number.isNaN(sorted[i]); i++)
    if (count === 0 || sorted[i] !== sorted[count - 1]) sorted[count++] = sorted[i];
  return {
    distinct: sorted.subarray(0, count),
    getRank: (value) => findLowerBound(count, (at) => sorted[at] < value),
  };
}

/** Numbers become levels in rising order. */
export function toFactor(column: Column): Factor {
  if (column.kind === "factor") return column;
  const { values } = column;
  const { distinct, getRank } = rankByTable(values) ?? rankBySorting(values);
  const codes = new Int32Array(values.length);
  for (let row = 0; row < codes.length; row++)
    codes[row] = Number.isNaN(values[row]) ? MISSING : getRank(values[row]);
  return { kind: "factor", codes, labels: Array.from(distinct, String) };
}
