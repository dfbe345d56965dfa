import { countCodes } from "../../arrays/grouping.ts";
import { ChalklineError } from "../../errors/index.ts";
import { computeDotProduct } from "../../linalg/index.ts";
import { addByCode, addMultiple, multiplyElementwise } from "../../regression/index.ts";
import type { Partition } from "../common/grouping.ts";
import { ReducedMatrix, sumByLevel } from "./reduced-matrix.ts";

/** The squared residual, relative to the column's sum of squares. It is far below the share that counts as collinear. */
const TOLERANCE = 1e-18;
const MAX_ITERATIONS = 20_000;

/**
 * Removes any number of sets of fixed effects from a column. The set with the most levels is eliminated exactly, and
 * the equations that remain for the others are solved by conjugate gradients.
 */
export class Absorber {
  private readonly weights: Float64Array;
  private readonly largest: Partition;
  private readonly largestWeights: Float64Array;
  private readonly others: readonly Partition[];
  /** Where each of `others` starts in the vector of unknowns, and last, its length. */
  private readonly offsets = [0];
  private readonly matrix: ReducedMatrix | null;
  /** Holds one weighted column at a time. */
  private readonly weighted: Float64Array;
  private readonly inverseDiagonal: Float64Array;

  constructor(factors: readonly Partition[], weights: Float64Array) {
    const [largest, ...others] = factors.toSorted((a, b) => b.levels - a.levels);
    this.weights = weights;
    this.largest = largest;
    this.others = others;
    this.largestWeights = sumByLevel(weights, largest);
    for (const { levels } of others) this.offsets.push(this.offsets[this.offsets.length - 1] + levels);

    this.matrix = others.length > 0 ? new ReducedMatrix(largest, others, this.offsets, weights) : null;
    this.weighted = new Float64Array(weights.length);
    this.inverseDiagonal = this.sumByUnknown(weights).map((total) => 1 / total);
  }

  /** The residuals of `values` from a weighted regression on all of the fixed effects. */
  residualise(values: Float64Array): Float64Array {
    const residuals = this.subtractLargestMeans(values.slice());
    if (!this.matrix) return residuals;
    const weighted = multiplyElementwise(this.weights, residuals, this.weighted);
    const effects = this.solve(
      this.matrix,
      this.sumByUnknown(weighted),
      computeDotProduct(weighted, 0, residuals, 0, values.length),
    );
    const negated = effects.map((effect) => -effect);
    this.others.forEach(({ codes }, j) => addByCode(negated.subarray(this.offsets[j]), codes, residuals));
    return this.subtractLargestMeans(residuals);
  }

  private subtractLargestMeans(values: Float64Array): Float64Array {
    const { largest, largestWeights } = this;
    const shifts = sumByLevel(multiplyElementwise(this.weights, values, this.weighted), largest);
    for (let level = 0; level < shifts.length; level++) shifts[level] /= -largestWeights[level];
    addByCode(shifts, largest.codes, values);
    return values;
  }

  private sumByUnknown(values: Float64Array): Float64Array {
    const totals = new Float64Array(this.offsets[this.others.length]);
    this.others.forEach((factor, j) => totals.set(sumByLevel(values, factor), this.offsets[j]));
    return totals;
  }

  private solve(matrix: ReducedMatrix, residual: Float64Array, sumOfSquares: number): Float64Array {
    const { length } = residual;
    const [solution, direction, product, scaled] = Array.from({ length: 4 }, () => new Float64Array(length));
    for (let iteration = 0, previousNorm = Infinity; iteration < MAX_ITERATIONS; iteration++) {
      const norm = computeDotProduct(
        multiplyElementwise(this.inverseDiagonal, residual, scaled),
        0,
        residual,
        0,
        length,
      );
      if (norm <= TOLERANCE * sumOfSquares) return solution;
      for (let i = 0; i < length; i++) direction[i] = scaled[i] + (norm / previousNorm) * direction[i];
      matrix.multiply(direction, product);
      const curvature = computeDotProduct(direction, 0, product, 0, length);
      // Only rounding error is left, in the null space.
      if (!(curvature > 0)) return solution;
      addMultiple(norm / curvature, direction, solution);
      addMultiple(-norm / curvature, product, residual);
      previousNorm = norm;
    }
    throw new ChalklineError(
      "NOT_IDENTIFIED",
      `The fixed effects were not absorbed in ${MAX_ITERATIONS} iterations.`,
    );
  }
}

/** Marks the rows that are alone in a level of any factor, repeatedly, since removing one can leave another alone. */
export function markSingletons(factors: readonly Partition[], length: number): Uint8Array {
  const isRemoved = new Uint8Array(length);
  const counts = factors.map(({ codes, levels }) => countCodes(codes, levels));
  // The exclusive or of a level's remaining rows is the row itself once one is left.
  const remainingRows = factors.map(({ codes, levels }) => {
    const combined = new Int32Array(levels);
    for (let row = 0; row < length; row++) combined[codes[row]] ^= row;
    return combined;
  });
  const pending: number[] = [];
  counts.forEach((byLevel, j) =>
    byLevel.forEach((count, level) => count === 1 && pending.push(remainingRows[j][level])),
  );
  for (let row = pending.pop(); row !== undefined; row = pending.pop()) {
    if (isRemoved[row]) continue;
    isRemoved[row] = 1;
    for (let j = 0; j < factors.length; j++) {
      const level = factors[j].codes[row];
      remainingRows[j][level] ^= row;
      if (--counts[j][level] === 1) pending.push(remainingRows[j][level]);
    }
  }
  return isRemoved;
}
