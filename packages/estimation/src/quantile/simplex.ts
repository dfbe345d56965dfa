import { ChalklineError } from "../errors/index.ts";
import { computeDotProduct } from "../linalg/index.ts";
import { Breakpoints } from "./breakpoints.ts";
import type { QuantileDesign } from "./design.ts";
import { SUPPORT, TERM_COLUMNS } from "./spline.ts";

/** A basis entry that fixes a coefficient, until a row replaces it. */
const ARTIFICIAL = -1;
/** The least descent along an edge, per unit change in the fitted values, that counts. */
const OPTIMALITY_TOLERANCE = 1e-9;
/** The least pivot, relative to the change in all fitted values along the edge. */
const PIVOT_TOLERANCE = 1e-10;
const MAX_PIVOTS = 100_000;

/**
 * Minimises Σ wᵢ·ρ_τ(yᵢ − xᵢ′β) by the simplex method with long steps and steepest-edge pricing.
 *
 * The fit interpolates the basis rows. Edge j frees basis row j and holds the others: xₖ′dⱼ = δₖⱼ. With
 * g = Σ wᵢxᵢ(τ − [row i is below the fit]) and uⱼ = g′dⱼ, the objective's slope is wⱼ − uⱼ along dⱼ and uⱼ along −dⱼ.
 * Only the working set is searched for breakpoints. Other rows keep their sides, and so enter through g alone.
 */
export class Simplex {
  readonly coefficients: Float64Array;
  /** By row: −1 below the fit, and 1 above it or in the basis. */
  readonly sides: Int8Array;
  /** The size of the working set. */
  size = 0;
  private readonly design: QuantileDesign;
  /** Σ wᵢxᵢ over all rows, and over those below the fit. */
  private readonly total: Float64Array;
  private readonly totalBelow: Float64Array;
  /** By edge: its basis row's working-set index, its direction d, and d′X′WXd. */
  private readonly basis: Int32Array;
  private readonly edges: readonly Float64Array[];
  private readonly squaredNorms: Float64Array;
  /** By working-set index. `values` and `distances` are multiplied by the row's side, and are 0 in the basis. */
  private readonly rows: Int32Array;
  private readonly columns: Int32Array;
  private readonly values: Float64Array;
  private readonly distances: Float64Array;
  private readonly rates: Float64Array;
  private readonly breakpoints: Breakpoints;
  private readonly scratch: Float64Array;

  constructor(design: QuantileDesign) {
    const { rowCount, columnCount, terms, weights } = design;
    this.design = design;
    this.coefficients = new Float64Array(columnCount);
    this.sides = new Int8Array(rowCount).fill(1);
    this.total = new Float64Array(columnCount);
    this.totalBelow = new Float64Array(columnCount);
    for (let row = 0; row < rowCount; row++) design.addRow(row, weights[row], this.total);
    this.edges = design.factor.kept.map(() => new Float64Array(columnCount));
    this.basis = new Int32Array(this.edges.length);
    this.squaredNorms = new Float64Array(this.edges.length);
    this.rows = new Int32Array(rowCount);
    this.columns = new Int32Array(rowCount * terms.length);
    this.values = new Float64Array(rowCount * terms.length * SUPPORT);
    this.distances = new Float64Array(rowCount);
    this.rates = new Float64Array(rowCount);
    this.breakpoints = new Breakpoints(rowCount);
    this.scratch = new Float64Array(columnCount);
  }

  /** Starts from `coefficients`, with an empty working set and artificial edges that are orthonormal in X′WX. */
  reset(coefficients: Float64Array, inverseFactor: Float64Array): void {
    const { columnCount, factor } = this.design;
    this.coefficients.set(coefficients);
    this.size = 0;
    this.basis.fill(ARTIFICIAL);
    this.squaredNorms.fill(1);
    this.edges.forEach((direction, edge) => {
      for (let i = 0; i < columnCount; i++) direction[i] = inverseFactor[i * columnCount + factor.kept[edge]];
    });
  }

  /** Moves `row` to the other side of the fit. */
  swapSide(row: number): void {
    this.design.addRow(row, this.sides[row] * this.design.weights[row], this.totalBelow);
    this.sides[row] = -this.sides[row];
  }

  /** Adds `row` to the working set. Its side must agree with `residual`. */
  addRow(row: number, residual: number): void {
    const index = this.size++;
    this.rows[index] = row;
    this.distances[index] = Math.abs(residual);
    this.loadValues(index, this.sides[row]);
  }

  /** Pivots to the optimum. Returns false if the objective is unbounded on the working set. */
  minimise(probability: number): boolean {
    const { edges, basis, squaredNorms, total, totalBelow, scratch: gradient } = this;
    for (let pivotCount = 0; pivotCount < MAX_PIVOTS; pivotCount++) {
      for (let i = 0; i < gradient.length; i++) gradient[i] = probability * total[i] - totalBelow[i];
      let [bestEdge, bestSign, bestDescent, bestScore] = [-1, 0, 0, OPTIMALITY_TOLERANCE];
      for (let edge = 0; edge < edges.length; edge++) {
        const dual = computeDotProduct(gradient, 0, edges[edge], 0, gradient.length);
        const isArtificial = basis[edge] === ARTIFICIAL;
        const weight = isArtificial ? 0 : this.design.weights[this.rows[basis[edge]]];
        const descent = Math.max(dual - weight, -dual);
        // Artificial entries leave first, even where the objective is flat.
        const score = descent / Math.sqrt(squaredNorms[edge]) + (isArtificial ? 1e6 : 0);
        if (score <= bestScore) continue;
        bestEdge = edge;
        bestSign = dual < 0 ? -1 : 1;
        bestDescent = descent;
        bestScore = score;
      }
      if (bestEdge < 0) return true;
      if (!this.followEdge(bestEdge, bestSign, bestDescent)) return false;
    }
    throw new ChalklineError(
      "NOT_IDENTIFIED",
      `The regression at quantile ${probability} did not converge in ${MAX_PIVOTS} pivots.`,
    );
  }

  /** The coefficients that interpolate the basis rows' unperturbed outcomes, by iterative refinement. */
  solveBasis(): Float64Array {
    const { design, basis, rows } = this;
    const solution = this.coefficients.slice();
    for (let pass = 0; pass < 2; pass++)
      this.edges.forEach((direction, edge) => {
        const row = rows[basis[edge]];
        const error = design.outcome[row] - design.multiplyRow(row, solution);
        for (let i = 0; i < solution.length; i++) solution[i] += error * direction[i];
      });
    return solution;
  }

  private followEdge(edge: number, sign: number, descent: number): boolean {
    const { breakpoints, distances, rates, rows, size, coefficients } = this;
    const direction = this.edges[edge];
    if (sign < 0) for (let i = 0; i < direction.length; i++) direction[i] = -direction[i];
    this.computeRates(direction);
    this.findBreakpoints(descent, PIVOT_TOLERANCE * Math.sqrt(this.squaredNorms[edge]));
    const step = breakpoints.limit;
    if (step === Number.MAX_VALUE) return false;

    for (let index = 0; index < size; index++) distances[index] -= step * rates[index];
    for (let i = 0; i < direction.length; i++) coefficients[i] += step * direction[i];
    for (let node = 1; node < breakpoints.size; node++) {
      const crossed = breakpoints.indexes[node];
      this.swapSide(rows[crossed]);
      distances[crossed] = -distances[crossed];
      this.loadValues(crossed, this.sides[rows[crossed]]);
    }
    const leaving = this.basis[edge];
    if (leaving !== ARTIFICIAL) {
      if (sign > 0) this.swapSide(rows[leaving]);
      distances[leaving] = step;
      this.loadValues(leaving, -sign);
    }
    const entering = (this.basis[edge] = breakpoints.indexes[0]);
    if (this.sides[rows[entering]] < 0) this.swapSide(rows[entering]);
    distances[entering] = 0;
    this.loadValues(entering, 0);
    this.updateEdges(edge, rows[entering]);
    return true;
  }

  /** The rate at which the fit approaches each row of the working set along `direction`. */
  private computeRates(direction: Float64Array): void {
    const { rates, columns, values, size } = this;
    const termCount = this.design.terms.length;
    for (let index = 0, entry = 0; index < size; index++) {
      let rate = 0;
      for (const end = entry + termCount; entry < end; entry++) {
        const column = columns[entry];
        const start = entry << 2;
        rate +=
          values[start] * direction[column] +
          values[start + 1] * direction[column + 1] +
          (values[start + 2] * direction[column + 2] + values[start + 3] * direction[column + 3]);
      }
      rates[index] = rate;
    }
  }

  private findBreakpoints(descent: number, minRate: number): void {
    const { breakpoints, distances, rates, rows, size } = this;
    const { weights } = this.design;
    // Without the margin, rounding could carry a step across a flat stretch of the objective and back.
    breakpoints.reset(descent - minRate);
    let { limit } = breakpoints;
    for (let index = 0; index < size; index++) {
      const rate = rates[index];
      if (distances[index] >= limit * rate || rate <= minRate) continue;
      breakpoints.add(index, Math.max(0, distances[index]) / rate, weights[rows[index]] * rate);
      ({ limit } = breakpoints);
    }
  }

  /** The rank-one update of the edges and their norms, once `row` is basis entry `pivotEdge`. */
  private updateEdges(pivotEdge: number, row: number): void {
    const { design, edges, squaredNorms, scratch: product } = this;
    const { columnCount, gram } = design;
    const pivot = edges[pivotEdge];
    const scale = 1 / design.multiplyRow(row, pivot);
    for (let i = 0; i < columnCount; i++) pivot[i] *= scale;
    for (let i = 0; i < columnCount; i++)
      product[i] = computeDotProduct(gram, i * columnCount, pivot, 0, columnCount);
    const pivotNorm = (squaredNorms[pivotEdge] = Math.max(
      1,
      computeDotProduct(product, 0, pivot, 0, columnCount),
    ));
    for (let edge = 0; edge < edges.length; edge++) {
      if (edge === pivotEdge) continue;
      const direction = edges[edge];
      const ratio = design.multiplyRow(row, direction);
      let cross = 0;
      for (let i = 0; i < columnCount; i++) {
        cross += direction[i] * product[i];
        direction[i] -= ratio * pivot[i];
      }
      squaredNorms[edge] = Math.max(1, squaredNorms[edge] + ratio * (ratio * pivotNorm - 2 * cross));
    }
  }

  private loadValues(index: number, scale: number): void {
    const { terms } = this.design;
    for (let term = 0; term < terms.length; term++) {
      const { levels, offsets, values } = terms[term];
      const level = levels[this.rows[index]];
      const entry = index * terms.length + term;
      this.columns[entry] = term * TERM_COLUMNS + offsets[level];
      for (let i = 0; i < SUPPORT; i++)
        this.values[SUPPORT * entry + i] = scale * values[SUPPORT * level + i];
    }
  }
}
