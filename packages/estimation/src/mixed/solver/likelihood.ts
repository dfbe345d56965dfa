import type { Matrix } from "ml-matrix";
import { Cholesky, computeDotProduct } from "../../linalg/cholesky.ts";
import { toRowMajor, computeEigendecomposition } from "../../linalg/small-matrix.ts";
import { sum, sumBy } from "../../statistics/moments.ts";
import type { FitMethod } from "../common/result.ts";
import type { PenalizedSystem, Scaling } from "./system.ts";

/** Replaces a variance of zero. It does not change the objective, and keeps Λ invertible. */
const MIN_VARIANCE = 1e-30;
/** The objective's absolute rounding error per row, and the relative rounding error of a sum of squares. */
const ROUNDING_PER_ROW = 1e-11;
const ROUNDING_OF_SUMS = 1e-14;
const ABSORBED: Scaling = { lambda: Float64Array.of(1), prior: 0 };

/** Λ, with ΛΛ′ = Σ. */
export interface CovarianceFactor extends Scaling {
  readonly inverse: Matrix;
  /** The smallest eigenvalue of Σ. */
  readonly minEigenvalue: number;
}

export interface LikelihoodProblem {
  readonly system: PenalizedSystem;
  readonly method: FitMethod;
  /** The columns of X that are in the model. */
  readonly kept: readonly number[];
  /** Those and the levels of any absorbed factor. */
  readonly fixedCount: number;
  /** The rows, less the fixed effects under REML. */
  readonly degreesOfFreedom: number;
}

/** The fit at one value of the covariances. */
export interface LikelihoodPoint {
  /** Σ for each random term: its covariance over the residual variance. */
  readonly covariances: readonly Matrix[];
  readonly factors: readonly CovarianceFactor[];
  readonly objective: number;
  /** The estimated rounding error of `objective`. */
  readonly roundingError: number;
  /** The penalised residual sum of squares. */
  readonly rss: number;
  readonly residualVariance: number;
  /** (−β, 1), which turns the columns of [X y] into residuals. */
  readonly contrast: Float64Array;
  /** Of X′V⁻¹X, over the kept columns. */
  readonly fixedCholesky: Cholesky;
}

function factorCovariance(covariance: Matrix): CovarianceFactor {
  const { values, vectors } = computeEigendecomposition(covariance);
  const roots = values.map((value) => Math.sqrt(Math.max(value, MIN_VARIANCE)));
  const lambda = toRowMajor(vectors.clone().mulRowVector(roots));
  return { lambda, prior: 1, inverse: vectors.divRowVector(roots).transpose(), minEigenvalue: values[0] };
}

/** The random terms come first in the system, and any absorbed factor last. */
export function appendAbsorbedScaling(
  system: PenalizedSystem,
  factors: readonly Scaling[],
  absorbed = ABSORBED,
): Scaling[] {
  return system.terms.map((_, t) => factors.at(t) ?? absorbed);
}

/** The regression of y on the kept columns of X, from the cross-products of [X y]. */
export function solveLeastSquares(
  products: Float64Array,
  kept: readonly number[],
): Pick<LikelihoodPoint, "fixedCholesky" | "contrast" | "rss"> {
  const width = Math.sqrt(products.length);
  const xx = new Float64Array(kept.length ** 2);
  kept.forEach((row, i) =>
    kept.forEach((column, j) => (xx[i * kept.length + j] = products[row * width + column])),
  );
  const xy = Float64Array.from(kept, (row) => products[row * width + width - 1]);
  const fixedCholesky = new Cholesky(xx, kept.length, new Float64Array(kept.length));
  const beta = fixedCholesky.solve(xy);
  const contrast = new Float64Array(width).fill(1, width - 1);
  kept.forEach((column, j) => (contrast[column] = -beta[j]));
  return {
    fixedCholesky,
    contrast,
    rss: products[products.length - 1] - computeDotProduct(beta, 0, xy, 0, kept.length),
  };
}

/** The objective profiled over β and the residual variance, or undefined if it is numerically singular. */
export function evaluateLikelihood(
  problem: LikelihoodProblem,
  covariances: readonly Matrix[],
): LikelihoodPoint | undefined {
  const { system, method, kept, degreesOfFreedom } = problem;
  const factors = covariances.map(factorCovariance);
  const scalings = appendAbsorbedScaling(system, factors);
  const logDeterminant = system.factor(scalings);
  if (Number.isNaN(logDeterminant)) return undefined;

  const { fixedCholesky, contrast, rss } = solveLeastSquares(system.eliminateBorder(scalings), kept);
  if (fixedCholesky.dropped.length > 0 || !(rss > 0)) return undefined;
  const residualVariance = rss / degreesOfFreedom;
  const objective =
    logDeterminant +
    (method === "REML" ? fixedCholesky.computeLogDeterminant() : 0) +
    degreesOfFreedom * (1 + Math.log(2 * Math.PI * residualVariance));
  // Sums of squares cancel where the residual is small or columns are nearly collinear.
  const getSumOfSquares = (column: number): number => system.corner[column * (system.width + 1)];
  const cancellation =
    sum(contrast.map((entry, column) => entry ** 2 * getSumOfSquares(column))) / residualVariance +
    sumBy(kept, (column, j) => getSumOfSquares(column) / fixedCholesky.lower[j * (kept.length + 1)] ** 2);
  const roundingError = ROUNDING_PER_ROW * degreesOfFreedom + ROUNDING_OF_SUMS * cancellation;
  return { covariances, factors, objective, roundingError, rss, residualVariance, contrast, fixedCholesky };
}
