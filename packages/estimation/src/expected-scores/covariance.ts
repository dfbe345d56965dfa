import { Cholesky, computeDotProduct } from "../linalg/index.ts";
import { groupByMissingPattern, type MissingPattern } from "./patterns.ts";

/** EM stops when no entry of the covariance changes by more than this. */
const TOLERANCE = 1e-9;
const MAX_ITERATIONS = 2000;

export interface CovarianceEstimate {
  /** Row-major, with a row and a column for each input column. */
  readonly covariance: Float64Array;
  readonly patterns: readonly MissingPattern[];
  /** False if EM reached `MAX_ITERATIONS`, as it does when too few rows have a pair of columns. */
  readonly converged: boolean;
}

/**
 * Estimates the covariance of zero-mean `columns` by maximum likelihood, with EM. NaN is a missing value. The rows are
 * read once, into cross-products by pattern, so an iteration's cost does not depend on their number.
 */
export function estimateCovariance(columns: readonly Float64Array[]): CovarianceEstimate {
  const size = columns.length;
  const patterns = groupByMissingPattern(columns);
  const products = patterns.map((pattern) => sumProducts(columns, pattern));
  const observedTotals = new Float64Array(size * size);
  const counts = new Float64Array(size);
  patterns.forEach(({ observed, members }, pattern) =>
    observed.forEach((row, i) => {
      counts[row] += members.length;
      observed.forEach((column, j) => {
        observedTotals[row * size + column] += products[pattern][i * observed.length + j];
      });
    }),
  );

  let covariance = new Float64Array(size * size);
  counts.forEach((count, i) => (covariance[i * size + i] = observedTotals[i * size + i] / (count || 1)));
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const previous = covariance;
    const totals = observedTotals.slice();
    patterns.forEach((pattern, i) => addExpectedProducts(previous, pattern, products[i], totals));
    covariance = totals.map((total) => total / columns[0].length);
    if (covariance.every((value, i) => Math.abs(value - previous[i]) < TOLERANCE))
      return { covariance, patterns, converged: true };
  }
  return { covariance, patterns, converged: false };
}

/** The entries of the square row-major `matrix` in `rows` and `columns`, row-major. */
export function selectSubmatrix(
  matrix: Float64Array,
  rows: readonly number[],
  columns: readonly number[],
): Float64Array {
  const size = Math.sqrt(matrix.length);
  const selected = new Float64Array(rows.length * columns.length);
  for (let i = 0, next = 0; i < rows.length; i++)
    for (let j = 0; j < columns.length; j++) selected[next++] = matrix[rows[i] * size + columns[j]];
  return selected;
}

function sumProducts(columns: readonly Float64Array[], { observed, members }: MissingPattern): Float64Array {
  const size = observed.length;
  const observedColumns = observed.map((index) => columns[index]);
  const products = new Float64Array(size * size);
  const values = new Float64Array(size);
  for (let member = 0; member < members.length; member++)
    for (let i = 0; i < size; i++) {
      const value = (values[i] = observedColumns[i][members[member]]);
      for (let j = 0; j <= i; j++) products[i * size + j] += value * values[j];
    }
  for (let i = 0; i < size; i++) for (let j = 0; j < i; j++) products[j * size + i] = products[i * size + j];
  return products;
}

/**
 * The E step for one pattern with observed columns O, missing columns M, n rows and cross-products S. With
 * B = C_MO·C_OO⁻¹, it adds B·S to the M×O block of `totals` and B·S·B′ + n·(C_MM − B·C_OM) to the M×M block.
 */
function addExpectedProducts(
  covariance: Float64Array,
  { observed, missing, members }: MissingPattern,
  products: Float64Array,
  totals: Float64Array,
): void {
  if (missing.length === 0) return;
  const size = observed.length + missing.length;
  const width = observed.length;
  const factor = new Cholesky(selectSubmatrix(covariance, observed, observed), width);
  const crossCovariance = selectSubmatrix(covariance, missing, observed);
  const slopes: Float64Array[] = [];
  const weighted = new Float64Array(width);
  for (let m = 0; m < missing.length; m++) {
    const row = missing[m];
    slopes.push(factor.solve(crossCovariance.subarray(m * width, (m + 1) * width)));
    for (let i = 0; i < width; i++) {
      const product = computeDotProduct(products, i * width, slopes[m], 0, width);
      totals[row * size + observed[i]] += product;
      totals[observed[i] * size + row] += product;
      weighted[i] = product - members.length * crossCovariance[m * width + i];
    }
    for (let other = 0; other <= m; other++) {
      const column = missing[other];
      totals[column * size + row] = totals[row * size + column] +=
        computeDotProduct(weighted, 0, slopes[other], 0, width) +
        members.length * covariance[row * size + column];
    }
  }
}
