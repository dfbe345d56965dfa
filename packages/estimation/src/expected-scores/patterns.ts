import { sortIntoGroups } from "../sample/index.ts";

/** The rows of a table that have values in the same columns. */
export interface MissingPattern {
  /** Column indexes, ascending. */
  readonly observed: readonly number[];
  readonly missing: readonly number[];
  /** Row indexes, ascending. */
  readonly members: Int32Array;
}

/** Groups the rows of `columns`, which have one length, by which of their values are NaN. */
export function groupByMissingPattern(columns: readonly Float64Array[]): MissingPattern[] {
  const codes = new Int32Array(columns[0].length);
  let codeCount = 1;
  for (const column of columns) codeCount = splitCodes(codes, codeCount, column);
  const { order, starts } = sortIntoGroups([codes]);
  const indexes = [...columns.keys()];
  return Array.from(starts.subarray(1), (end, pattern) => {
    const members = order.subarray(starts[pattern], end);
    const isMissing = (index: number): boolean => Number.isNaN(columns[index][members[0]]);
    const observed = indexes.filter((index) => !isMissing(index));
    return { observed, missing: indexes.filter(isMissing), members };
  });
}

/** Splits each code in place by whether `column` is NaN, and returns the new number of codes. */
function splitCodes(codes: Int32Array, codeCount: number, column: Float64Array): number {
  const newCodes = new Int32Array(2 * codeCount).fill(-1);
  let newCount = 0;
  for (let i = 0; i < codes.length; i++) {
    const key = 2 * codes[i] + (Number.isNaN(column[i]) ? 1 : 0);
    if (newCodes[key] < 0) newCodes[key] = newCount++;
    codes[i] = newCodes[key];
  }
  return newCount;
}
