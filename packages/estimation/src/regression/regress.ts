import { Cholesky, computeDotProduct } from "../linalg/index.ts";
import { sum } from "../statistics/index.ts";
import { TermProducts } from "./products.ts";
import { computeClusterMeat, computeRowMeat, computeSandwich, type ErrorShift } from "./sandwich.ts";
import {
  centreProducts,
  sumColumnsByGroup,
  divideRows,
  toGroups,
  sumByGroup,
  multiplyElementwise,
} from "./sums.ts";
import { addFitted, listTermColumns, computeColumnOffsets, findFreeColumns, type Term } from "./terms.ts";

export interface RegressionDesign {
  readonly outcome: Float64Array;
  readonly terms: readonly Term[];
  readonly weights?: Float64Array;
  /** Codes from 0 of groups that each get an intercept. Without them there is one intercept. */
  readonly groups?: Int32Array;
  /** False fits no intercept, for columns that hold their own or are already net of one. */
  readonly hasIntercept?: boolean;
  /** Codes from 0 of clusters within which errors may be correlated. */
  readonly clusters?: Int32Array;
}

export interface Regression {
  /** Of the columns that were kept. A category's first level is its baseline. */
  readonly names: readonly string[];
  readonly coefficients: Float64Array;
  /** Row-major. HC0, or CR0 given clusters: neither has a small-sample factor. */
  readonly covariance: Float64Array;
  /** The inverse of the columns' cross-products, which the residual variance scales to the classical covariance. */
  readonly inverseProducts: Float64Array;
  /** Constant and collinear terms. Of collinear ones, the earlier stay. */
  readonly dropped: readonly string[];
  /** x′β, without any intercept. */
  readonly fitted: Float64Array;
  readonly residuals: Float64Array;
  /** Each group's intercept, its sum of weights, and its means of the kept columns (groups × columns). */
  readonly groupEffects: Float64Array;
  readonly groupWeights: Float64Array;
  readonly groupMeans: Float64Array;
  readonly degreesOfFreedom: number;
  /** False if no residual is free to vary, or measurement error exceeds what a column varies by. */
  readonly identified: boolean;
}

/** Weighted least squares with an intercept for each group, which is absorbed and never becomes a column. */
export function fitRegression(design: RegressionDesign): Regression {
  const { outcome, terms, hasIntercept = true, weights = new Float64Array(outcome.length).fill(1) } = design;
  const groups = toGroups(design.groups ?? new Int32Array(outcome.length));
  const names = terms.flatMap(listTermColumns);
  const width = names.length;

  // With the outcome as the last column, one matrix holds both sides of the normal equations.
  const withOutcome = [...terms, { name: "outcome", values: outcome }];
  const groupWeights = sumByGroup(weights, groups);
  const sums = sumColumnsByGroup(withOutcome, weights, groups);
  const means = hasIntercept ? divideRows(sums, groupWeights) : new Float64Array(sums.length);
  const termProducts = new TermProducts(withOutcome);
  const products = termProducts.sumWeighted(weights);
  const sumsOfSquares = names.map((_, column) => products[column * (width + 2)]);
  centreProducts(products, means, sums, groupWeights);

  const free = findFreeColumns(terms, (column) => sumsOfSquares[column] > 0);
  const factorise = (columns: readonly number[]): Cholesky =>
    new Cholesky(
      selectSubmatrix(products, width + 1, columns, columns),
      columns.length,
      columns.map((column) => sumsOfSquares[column]),
    );
  const { kept: keptOfFree, dropped } = factorise(free.columns);
  const kept = keptOfFree.map((i) => free.columns[i]);

  const corrections = computeErrorCorrections(terms, weights, groups.codes, groupWeights);
  for (const { column, values } of corrections) products[column * (width + 2)] -= sum(values);
  const factor = factorise(kept);
  const coefficients = factor.solve(selectSubmatrix(products, width + 1, kept, [width]));
  const byColumn = new Float64Array(width);
  kept.forEach((column, i) => (byColumn[column] = coefficients[i]));

  const fitted = new Float64Array(outcome.length);
  addFitted(terms, byColumn, fitted);
  const groupEffects = groupWeights.map((_, group) => {
    const at = group * (width + 1);
    return means[at + width] - computeDotProduct(means, at, byColumn, 0, width);
  });
  const residuals = subtractFit(outcome, fitted, groupEffects, groups.codes);

  // The outcome's row and column of the meat are never read.
  const equations = {
    terms: withOutcome,
    termProducts,
    groups,
    means,
    weightedResiduals: multiplyElementwise(weights, residuals),
    shifts: corrections.map(({ column, values }) => ({
      column,
      values: values.map((v) => v * byColumn[column]),
    })),
  };
  const meat = design.clusters
    ? computeClusterMeat(equations, toGroups(design.clusters))
    : computeRowMeat(equations);
  const interceptCount = hasIntercept ? groupWeights.filter((total) => total > 0).length : 0;
  const degreesOfFreedom = outcome.length - interceptCount - kept.length;
  const inverseProducts = factor.computeInverse();
  return {
    names: kept.map((column) => names[column]),
    coefficients,
    covariance: computeSandwich(inverseProducts, selectSubmatrix(meat, width + 1, kept, kept), kept.length),
    inverseProducts,
    dropped: [...free.constantTerms, ...dropped.map((i) => names[free.columns[i]])],
    fitted,
    residuals,
    groupEffects,
    groupWeights,
    groupMeans: selectSubmatrix(means, width + 1, Array.from(groupWeights.keys()), kept),
    degreesOfFreedom,
    identified: degreesOfFreedom > 0 && factor.dropped.length === 0,
  };
}

/** What each row's measurement error is expected to add to its column's within-group sum of squares. */
export function computeErrorCorrections(
  terms: readonly Term[],
  weights: Float64Array,
  groups: Int32Array,
  groupWeights: Float64Array,
): ErrorShift[] {
  const offsets = computeColumnOffsets(terms);
  return terms.flatMap((term, i) => {
    if ("codes" in term || !term.errorVariances) return [];
    const values = multiplyElementwise(weights, term.errorVariances);
    for (let row = 0; row < values.length; row++) values[row] *= 1 - weights[row] / groupWeights[groups[row]];
    return [{ column: offsets[i], values }];
  });
}

function subtractFit(
  outcome: Float64Array,
  fitted: Float64Array,
  groupEffects: Float64Array,
  groups: Int32Array,
): Float64Array {
  const residuals = new Float64Array(outcome.length);
  for (let row = 0; row < outcome.length; row++)
    residuals[row] = outcome[row] - fitted[row] - groupEffects[groups[row]];
  return residuals;
}

function selectSubmatrix(
  matrix: Float64Array,
  width: number,
  rows: readonly number[],
  columns: readonly number[],
): Float64Array {
  const part = new Float64Array(rows.length * columns.length);
  for (let i = 0; i < rows.length; i++)
    for (let j = 0; j < columns.length; j++)
      part[i * columns.length + j] = matrix[rows[i] * width + columns[j]];
  return part;
}
