import { Matrix } from "ml-matrix";
import { Cholesky } from "../linalg/index.ts";
import { computeEigendecomposition } from "../linalg/small-matrix.ts";
import { computeDenseCodes } from "../sample/index.ts";
import { estimateCovariance, selectSubmatrix } from "./covariance.ts";

/** Students beyond one for each school that the covariance needs, for each of its columns. */
const MIN_STUDENTS_PER_COLUMN = 3;
/** Stands for an error variance of 0 beside positive ones, by whose root the covariance is divided. */
const MIN_ERROR_VARIANCE = 1e-7;

/** One test's students. Scores are standardised, and a missing one is NaN. */
export interface PredictionDesign {
  readonly outcome: Float64Array;
  readonly predictors: readonly Float64Array[];
  /** By predictor. All are 0 without the correction for test error. */
  readonly errorVariances: readonly number[];
  readonly schools: Int32Array;
}

/**
 * Predicts each student's outcome from the predictors that they have, with slopes from the within-school covariance.
 * Null if there are too few students to estimate it.
 */
export function computeExpectedScores({
  outcome,
  predictors,
  errorVariances,
  schools,
}: PredictionDesign): Float64Array | null {
  const { codes, first } = computeDenseCodes([schools]);
  const columns = [...predictors, outcome];
  if (outcome.length - first.length < MIN_STUDENTS_PER_COLUMN * columns.length) return null;
  const { covariance, patterns, converged } = estimateCovariance(
    columns.map((column) => centreWithinGroups(column, codes, first.length)),
  );
  if (!converged) return null;

  const means = predictors.map(computeObservedMean);
  const expected = new Float64Array(outcome.length);
  for (const { observed, members } of patterns) {
    // The outcome is the last column, and always observed.
    const indexes = observed.slice(0, -1);
    const slopes = solveSlopes(
      selectSubmatrix(covariance, indexes, indexes),
      selectSubmatrix(covariance, indexes, [predictors.length]),
      indexes.map((index) => errorVariances[index]),
    );
    indexes.forEach((index, i) => addTerm(expected, members, predictors[index], means[index], slopes[i]));
  }
  return expected;
}

/**
 * β = T⁻¹·`crossCovariance`, where T is the covariance of the predictors' true scores. With D the error variances, each
 * eigenvalue λ of D^−½·`covariance`·D^−½ becomes max(λ − 1, 1), which bounds the slopes of near-collinear predictors.
 */
function solveSlopes(
  covariance: Float64Array,
  crossCovariance: Float64Array,
  errorVariances: readonly number[],
): Float64Array {
  const size = errorVariances.length;
  if (errorVariances.every((variance) => variance === 0))
    return new Cholesky(covariance, size).solve(crossCovariance);
  const errorSds = errorVariances.map((variance) => Math.sqrt(Math.max(variance, MIN_ERROR_VARIANCE)));
  const scaled = new Matrix(size, size);
  for (let i = 0; i < size; i++)
    for (let j = 0; j < size; j++) scaled.set(i, j, covariance[i * size + j] / (errorSds[i] * errorSds[j]));
  const { values, vectors } = computeEigendecomposition(scaled);
  const slopes = new Float64Array(size);
  for (let k = 0; k < size; k++) {
    let projection = 0;
    for (let i = 0; i < size; i++) projection += (vectors.get(i, k) * crossCovariance[i]) / errorSds[i];
    projection /= Math.max(values[k] - 1, 1);
    for (let i = 0; i < size; i++) slopes[i] += (projection * vectors.get(i, k)) / errorSds[i];
  }
  return slopes;
}

function addTerm(
  totals: Float64Array,
  members: Int32Array,
  values: Float64Array,
  mean: number,
  slope: number,
): void {
  for (let i = 0; i < members.length; i++) totals[members[i]] += slope * (values[members[i]] - mean);
}

function computeObservedMean(values: Float64Array): number {
  let total = 0;
  let count = 0;
  for (let i = 0; i < values.length; i++) {
    if (Number.isNaN(values[i])) continue;
    total += values[i];
    count++;
  }
  return total / count;
}

/** Subtracts each group's mean of the values that are not NaN. */
function centreWithinGroups(values: Float64Array, codes: Int32Array, groupCount: number): Float64Array {
  const totals = new Float64Array(groupCount);
  const counts = new Float64Array(groupCount);
  for (let i = 0; i < values.length; i++) {
    if (Number.isNaN(values[i])) continue;
    totals[codes[i]] += values[i];
    counts[codes[i]]++;
  }
  const centred = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) centred[i] = values[i] - totals[codes[i]] / counts[codes[i]];
  return centred;
}
