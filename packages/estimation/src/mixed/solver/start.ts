import { Matrix } from "ml-matrix";
import { Cholesky, multiplyVector } from "../../linalg/cholesky.ts";
import { sum } from "../../statistics/moments.ts";
import { solveLeastSquares, type LikelihoodProblem } from "./likelihood.ts";
import type { SystemTerm } from "./system.ts";

/** Moments can be negative, so each start is kept to at least this fraction of the error variance of a level's mean. */
const MIN_SIGNAL_RATIO = 0.2;
/** Likewise the residual variance is kept to at least this fraction of the total. */
const MIN_RESIDUAL_FRACTION = 0.02;

/** For each of a term's columns z, the sum over levels of (z′r)². */
function sumSquaredTotals({ size, border }: SystemTerm, contrast: Float64Array): number[] {
  const totals = multiplyVector(border, contrast);
  const squares = Array<number>(size).fill(0);
  for (let at = 0; at < totals.length; at++) squares[at % size] += totals[at] * totals[at];
  return squares;
}

/**
 * A diagonal Σ for each random term, by the method of moments on the least-squares residuals r. With a variance for
 * each column Z_i, E‖Z_i′r‖² ≈ Σ_j ‖Z_i′Z_j‖²σ_j² + nσ², and E‖r‖² ≈ n(Σ_j σ_j² + σ²).
 */
export function computeInitialCovariances(
  { system, kept }: LikelihoodProblem,
  rows: number,
  levels: readonly number[],
): Matrix[] {
  const { contrast, rss } = solveLeastSquares(system.corner, kept);
  const squares = system.terms.flatMap((term) => sumSquaredTotals(term, contrast));
  const variances = new Cholesky(
    system.computeSquaredCouplings().map((square) => square - rows),
    squares.length,
  ).solve(squares.map((square) => square - rss));
  const residual = Math.max(rss / rows - sum(variances), (MIN_RESIDUAL_FRACTION * rss) / rows);
  const ratios = Array.from(variances, (variance) => variance / residual);
  return levels.map((count, t) =>
    Matrix.diag(
      ratios
        .splice(0, system.terms[t].size)
        .map((ratio) => Math.max(ratio, (MIN_SIGNAL_RATIO * count) / rows)),
    ),
  );
}
