import { computeDenseCodes } from "../../sample/index.ts";

/** The indexes in [0, `length`) that satisfy `predicate`. */
export function findIndexes(length: number, predicate: (index: number) => boolean): Int32Array {
  const indexes = new Int32Array(length);
  let count = 0;
  for (let i = 0; i < length; i++) if (predicate(i)) indexes[count++] = i;
  return indexes.subarray(0, count);
}

/** Far quicker than `Float64Array.from`, over a state's students. */
export function tabulate(length: number, getValue: (index: number) => number): Float64Array {
  const values = new Float64Array(length);
  for (let i = 0; i < length; i++) values[i] = getValue(i);
  return values;
}

export function countDistinct(codes: Int32Array): number {
  return computeDenseCodes([codes]).first.length;
}
