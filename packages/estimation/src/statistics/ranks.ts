/** For each value, the fraction of `values` below it, counting half of those that equal it. */
export function computeFractionalRanks(values: ArrayLike<number>): Float64Array {
  const sorted = Float64Array.from(values).sort();
  return Float64Array.from(values, (value) => computeFractionalRank(sorted, value));
}

/** The same for one value, among values in rising order. */
export function computeFractionalRank(sorted: Float64Array, value: number): number {
  const below = findLowerBound(sorted.length, (at) => sorted[at] < value);
  const isTied = below + 1 < sorted.length && sorted[below + 1] === value;
  const notAbove = isTied
    ? findLowerBound(sorted.length, (at) => sorted[at] <= value)
    : below + +(sorted[below] === value);
  return (below + notAbove) / (2 * sorted.length);
}

/** Each value's quartile, quintile or the like, from 0 for the lowest. Equal values share a group. */
export function assignQuantileGroups(values: ArrayLike<number>, groups: number): Int32Array {
  return new Int32Array(computeFractionalRanks(values).map((share) => Math.floor(share * groups)));
}

/** Binary search for the first index below `length` at which `isBefore` is false, or `length` if none. */
export function findLowerBound(length: number, isBefore: (position: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
