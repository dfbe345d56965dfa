import { Matrix } from "ml-matrix";
import { computeDotProduct, multiplyVector } from "../../linalg/cholesky.ts";
import { applyCongruence, toSquareMatrix } from "../../linalg/small-matrix.ts";
import { sum } from "../../statistics/moments.ts";
import type { LikelihoodPoint, LikelihoodProblem } from "./likelihood.ts";
import type { SystemTerm } from "./system.ts";

/** With no eigenvalue of Σ below this, I − C⁻¹ keeps enough digits for the information. */
const INTERIOR_VARIANCE = 1e-4;

/** The objective's gradient in a term's Σ is `expected` − `observed`. With a = Z′Py for one level: */
export interface Score {
  /** The sum of aa′ over levels, over the residual variance. */
  readonly observed: Matrix;
  /** What the model expects of that sum. */
  readonly expected: Matrix;
}

export interface Derivatives {
  readonly scores: readonly Score[];
  /**
   * The average information, for a variate Z·E·a with each of a term's matrices E. Where E is a direction in Σ, this
   * is the mean of the objective's second derivatives and their expectation.
   */
  computeInformation(directions: readonly (readonly Matrix[])[]): Matrix;
}

/** For each pair (a, b) of a term's columns, with M the solved border: */
interface BorderMoments {
  /** The sum over levels of M_a′u_b, over the columns of [X y]. */
  readonly withModes: Float64Array[];
  /** The sum over levels of M_a(X′V⁻¹X)⁻¹M_b′, which REML takes from the trace. */
  readonly leverage: Matrix;
}

function computeBorderMoments(
  size: number,
  products: Float64Array,
  point: LikelihoodPoint,
  kept: readonly number[],
  fixedInverse: Float64Array,
): BorderMoments {
  const width = point.contrast.length;
  const leverage = new Float64Array(size * size);
  const withModes = Array.from(leverage, (_, pair) => {
    const getRowStart = (i: number): number =>
      ((Math.floor(pair / size) * width + i) * size + (pair % size)) * width;
    kept.forEach((row, i) => {
      const start = getRowStart(row);
      for (let j = 0; j < kept.length; j++)
        leverage[pair] += fixedInverse[i * kept.length + j] * products[start + kept[j]];
    });
    return point.contrast.map((_, i) =>
      computeDotProduct(products, getRowStart(i), point.contrast, 0, width),
    );
  });
  return { withModes, leverage: toSquareMatrix(leverage) };
}

/** For each pair (a, b) of a term's columns, writes each level's u_b into its row a of one column of x. */
function writeVariates(
  { size, columns }: SystemTerm,
  modes: Float64Array,
  x: Float64Array,
  firstSide: number,
): void {
  const count = x.length / modes.length;
  for (let level = 0; level < columns.length; level++) {
    const first = columns[level];
    for (let a = 0; a < size; a++) {
      for (let b = 0; b < size; b++) x[(first + a) * count + firstSide + a * size + b] = modes[first + b];
    }
  }
}

/** Must follow `evaluateLikelihood` at the same `point`. Overwrites the system's factor with its inverse. */
export function computeDerivatives(
  { system, method, kept }: LikelihoodProblem,
  point: LikelihoodPoint,
): Derivatives {
  const { factors, contrast, residualVariance, fixedCholesky } = point;
  const modes = multiplyVector(system.solveBorder(), contrast);
  const fixedInverse = fixedCholesky.computeInverse();
  const moments = system.terms
    .slice(0, factors.length)
    .map((term) =>
      computeBorderMoments(term.size, system.computeSolvedProducts(term), point, kept, fixedInverse),
    );

  // One variate for each entry of each Σ: any direction is a sum of those, so it can be chosen after the scores.
  const counts = system.terms.map(({ size }, t) => (t < factors.length ? size * size : 0));
  const count = sum(counts);
  const x = new Float64Array(modes.length * count);
  const firstSides = counts.map((_, t) => sum(counts.slice(0, t)));
  factors.forEach((_, t) => writeVariates(system.terms[t], modes, x, firstSides[t]));
  const withBorder = moments.flatMap(({ withModes }) => withModes);
  const withResiduals = withBorder.map((products) =>
    computeDotProduct(products, 0, contrast, 0, contrast.length),
  );
  const withFixed = withBorder.map((products) => Float64Array.from(kept, (column) => products[column]));
  const fixedSlopes = withFixed.map((products) => fixedCholesky.solve(products));
  const isInterior = factors.every(({ minEigenvalue: least }) => least > INTERIOR_VARIANCE);
  const projected = (
    isInterior ? system.computeInteriorVariateProducts(x) : system.computeVariateProducts(x, counts)
  ).map((product, at) => {
    const [i, j] = [Math.floor(at / count), at % count];
    const explained =
      computeDotProduct(withFixed[i], 0, fixedSlopes[j], 0, kept.length) +
      (withResiduals[i] * withResiduals[j]) / point.rss;
    return (product - explained) / residualVariance;
  });

  system.invert();
  const traces = system.computeTraces();
  const scores = factors.map(({ inverse }, t): Score => {
    const { withModes, leverage } = moments[t];
    const squares = toSquareMatrix(
      Float64Array.from(withModes, (products) =>
        computeDotProduct(products, 0, contrast, 0, contrast.length),
      ),
    );
    const trace = method === "REML" ? toSquareMatrix(traces[t]).sub(leverage) : toSquareMatrix(traces[t]);
    const unscale = inverse.transpose();
    return {
      observed: applyCongruence(unscale, squares).div(residualVariance),
      expected: applyCongruence(unscale, trace),
    };
  });

  return {
    scores,
    computeInformation(directions) {
      const loadings = directions.flatMap((own, t) => {
        const before = Array<number>(firstSides[t]).fill(0);
        const after = Array<number>(count - firstSides[t] - counts[t]).fill(0);
        return own.map((direction) => [
          ...before,
          ...applyCongruence(factors[t].inverse, direction).to1DArray(),
          ...after,
        ]);
      });
      return applyCongruence(new Matrix(loadings), toSquareMatrix(projected));
    },
  };
}
