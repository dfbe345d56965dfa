import { BATCH_ROWS, CrossProductAccumulator } from "../linalg/cross-products.ts";
import { addMultiple, computeColumnOffsets, type Term } from "./terms.ts";

/** Each row's group, from 0 to `count` − 1. */
export interface Groups {
  readonly codes: Int32Array;
  readonly count: number;
}

export function toGroups(codes: Int32Array): Groups {
  let maxCode = 0;
  for (let row = 0; row < codes.length; row++) if (codes[row] > maxCode) maxCode = codes[row];
  return { codes, count: maxCode + 1 };
}

export function sumByGroup(values: Float64Array, { codes, count }: Groups): Float64Array {
  const totals = new Float64Array(count);
  for (let row = 0; row < values.length;) {
    const group = codes[row];
    let total = 0;
    do total += values[row];
    while (++row < values.length && codes[row] === group);
    totals[group] += total;
  }
  return totals;
}

/** Σ w·x in each group: groups × columns, row-major. */
export function sumColumnsByGroup(
  terms: readonly Term[],
  weights: Float64Array,
  groups: Groups,
): Float64Array {
  const offsets = computeColumnOffsets(terms);
  const width = offsets[terms.length];
  const sums = new Float64Array(groups.count * width);
  terms.forEach((term, i) => {
    const own = sums.subarray(offsets[i]);
    if ("values" in term) addValueSums(term.values, weights, groups.codes, width, own);
    else if (term.levels.length === 2) addFlagSums(term.codes, weights, groups.codes, width, own);
    else addLevelSums(term.codes, weights, groups.codes, width, own);
  });
  return sums;
}

/** Turns each group's sums into means, given its sum of weights. An empty group's are 0. */
export function divideRows(sums: Float64Array, totals: Float64Array): Float64Array {
  const width = sums.length / totals.length;
  const means = new Float64Array(sums.length);
  for (let group = 0; group < totals.length; group++)
    if (totals[group] > 0)
      for (let at = group * width; at < (group + 1) * width; at++) means[at] = sums[at] / totals[group];
  return means;
}

/** Turns Σ w·x·x′ into Σ w·(x − m)(x − m)′ in place, given each group's m, Σ w·x and Σ w. */
export function centreProducts(
  products: Float64Array,
  centres: Float64Array,
  sums: Float64Array,
  totals: Float64Array,
): void {
  const width = centres.length / totals.length;
  // Σ w·(x − m)(x − m)′ = Σ w·x·x′ − Σw · x̄·x̄′ + Σw · (x̄ − m)(x̄ − m)′, in each group.
  const outer = new CrossProductAccumulator(width);
  const { batch } = outer;
  for (const sign of [-1, 1]) {
    for (let first = 0; first < totals.length; first += BATCH_ROWS) {
      const rows = Math.min(BATCH_ROWS, totals.length - first);
      for (let row = 0, at = first * width; row < rows; row++) {
        const root = Math.sqrt(totals[first + row]);
        const ofSum = root > 0 ? 1 / root : 0;
        const ofCentre = sign > 0 ? root : 0;
        for (let i = 0; i < width; i++, at++)
          batch[row * width + i] = ofSum * sums[at] - ofCentre * centres[at];
      }
      outer.addRows(rows);
    }
    addMultiple(sign, outer.flushSums(), products);
  }
}

export function multiplyElementwise(
  a: Float64Array,
  b: Float64Array,
  into: Float64Array = new Float64Array(a.length),
): Float64Array {
  for (let row = 0; row < a.length; row++) into[row] = a[row] * b[row];
  return into;
}

function addLevelSums(
  levels: Int32Array,
  weights: Float64Array,
  groups: Int32Array,
  width: number,
  sums: Float64Array,
): void {
  for (let row = 0; row < weights.length; row++) sums[groups[row] * width + levels[row]] += weights[row];
}

/** A group's rows are often contiguous, and a local accumulator is faster than an array element. */
function addValueSums(
  values: Float64Array,
  weights: Float64Array,
  groups: Int32Array,
  width: number,
  sums: Float64Array,
): void {
  for (let row = 0; row < weights.length;) {
    const group = groups[row];
    let total = 0;
    do total += weights[row] * values[row];
    while (++row < weights.length && groups[row] === group);
    sums[group * width] += total;
  }
}

/** The same for a category of two levels, which most covariates are. */
function addFlagSums(
  flags: Int32Array,
  weights: Float64Array,
  groups: Int32Array,
  width: number,
  sums: Float64Array,
): void {
  for (let row = 0; row < weights.length;) {
    const group = groups[row];
    let off = 0;
    let on = 0;
    do {
      off += weights[row] * (1 - flags[row]);
      on += weights[row] * flags[row];
    } while (++row < weights.length && groups[row] === group);
    sums[group * width] += off;
    sums[group * width + 1] += on;
  }
}
