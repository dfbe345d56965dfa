import { ChalklineError } from "../errors/index.ts";
import { computeNormalQuantile } from "../statistics/index.ts";
import { QuantileDesign } from "./design.ts";
import { Simplex } from "./simplex.ts";
import { type SplineTerm, TERM_COLUMNS } from "./spline.ts";

/** The number of solved quantiles from which the next one's start is extrapolated. */
const EXTRAPOLATION_SPAN = 8;
/** The target size of the working set, as a multiple of √(rows × columns). */
const WORKING_SET_FACTOR = 0.8;

export interface QuantileFit {
  /** By quantile: `TERM_COLUMNS` coefficients for each term. */
  readonly coefficients: readonly Float64Array[];
  /** Whether the rows leave part of a spline undetermined, so that it cannot be evaluated beyond them. */
  readonly isRankDeficient: boolean;
}

/**
 * Fits exact quantile regressions on additive spline terms, from the median outward. Each starts from an
 * extrapolation of its neighbours, and pivots on the rows near that start. Every solution is checked on all rows.
 * @param outcomeLevels By row: an index into `outcomeValues`.
 * @param probabilities Ascending, each in (0, 1).
 */
export function fitQuantiles(
  terms: readonly SplineTerm[],
  outcomeLevels: Int32Array,
  outcomeValues: Float64Array,
  probabilities: readonly number[],
): QuantileFit {
  const design = new QuantileDesign(terms, outcomeLevels, outcomeValues);
  const solver = new BandSolver(design);
  const normalScores = probabilities.map(computeNormalQuantile);
  const solutions = new Array<Float64Array>(probabilities.length);
  const middle = probabilities.length >> 1;
  solutions[middle] = solver.solve(probabilities[middle], fitLeastSquares(design));
  for (const step of [1, -1])
    for (let next = middle + step; next >= 0 && next < probabilities.length; next += step) {
      const near = next - step;
      const span = step > 0 ? Math.min(EXTRAPOLATION_SPAN, near - middle) : EXTRAPOLATION_SPAN;
      const far = Math.min(probabilities.length - 1, near - step * span);
      const ratio =
        far === near
          ? 0
          : (normalScores[next] - normalScores[near]) / (normalScores[near] - normalScores[far]);
      const start = solutions[near].map((value, i) => value + ratio * (value - solutions[far][i]));
      solutions[next] = solver.solve(probabilities[next], start);
    }
  return {
    coefficients: solutions.map((solution) =>
      solution.map((value, column) => (column < TERM_COLUMNS ? value + design.centre : value)),
    ),
    isRankDeficient: design.factor.dropped.length >= terms.length,
  };
}

function fitLeastSquares(design: QuantileDesign): Float64Array {
  const products = new Float64Array(design.columnCount);
  for (let row = 0; row < design.rowCount; row++)
    design.addRow(row, design.weights[row] * design.outcome[row], products);
  return design.factor.solve(products);
}

/** Solves one quantile at a time on the rows within a band around its start, as Portnoy and Koenker (1997) do. */
class BandSolver {
  private readonly design: QuantileDesign;
  private readonly simplex: Simplex;
  private readonly inverseFactor: Float64Array;
  private readonly inverseSpreads: Float64Array;
  private readonly residuals: Float64Array;
  private readonly isInWorkingSet: Uint8Array;
  /** The half-width of the band, as a bound on |residual| × inverse spread. It adapts after each quantile. */
  private width: number;

  constructor(design: QuantileDesign) {
    this.design = design;
    this.simplex = new Simplex(design);
    this.inverseFactor = design.factor.computeInverseFactor();
    this.inverseSpreads = design.computeInverseSpreads();
    this.residuals = new Float64Array(design.rowCount);
    this.isInWorkingSet = new Uint8Array(design.rowCount);
    this.width = 8 * design.outcomeSd;
  }

  solve(probability: number, start: Float64Array): Float64Array {
    const { design, simplex } = this;
    for (let width = this.width; ; width *= 3) {
      this.selectWorkingSet(start, width);
      const selectedCount = simplex.size;
      while (simplex.minimise(probability)) {
        if (this.addViolatingRows() > 0) continue;
        const targetCount = WORKING_SET_FACTOR * Math.sqrt(design.rowCount * design.columnCount) + 100;
        this.width =
          design.outcomeSd *
          Math.min(100, Math.max(0.01, (width / design.outcomeSd) * (targetCount / selectedCount)));
        return simplex.solveBasis();
      }
      if (selectedCount === design.rowCount || width === Infinity)
        throw new ChalklineError("NOT_IDENTIFIED", `The regression at quantile ${probability} is singular.`);
    }
  }

  private selectWorkingSet(start: Float64Array, width: number): void {
    const { simplex, residuals, inverseSpreads, isInWorkingSet } = this;
    const { sides } = simplex;
    simplex.reset(start, this.inverseFactor);
    this.design.computeResiduals(start, residuals);
    isInWorkingSet.fill(0);
    for (let row = 0; row < residuals.length; row++) {
      const residual = residuals[row];
      if (residual * sides[row] < 0) simplex.swapSide(row);
      if (Math.abs(residual) * inverseSpreads[row] > width) continue;
      isInWorkingSet[row] = 1;
      simplex.addRow(row, residual);
    }
  }

  /** Adds the rows outside the working set that the fit has crossed, and returns their count. */
  private addViolatingRows(): number {
    const { simplex, residuals, isInWorkingSet } = this;
    const { sides, size } = simplex;
    this.design.computeResiduals(simplex.coefficients, residuals);
    for (let row = 0; row < residuals.length; row++) {
      if (residuals[row] * sides[row] >= 0 || isInWorkingSet[row]) continue;
      isInWorkingSet[row] = 1;
      simplex.swapSide(row);
      simplex.addRow(row, residuals[row]);
    }
    return simplex.size - size;
  }
}
