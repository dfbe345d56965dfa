import { gather, gatherCodes } from "../arrays/gather.ts";
import { sortIntoGroups } from "../arrays/grouping.ts";
import { Cholesky } from "../linalg/index.ts";
import { computeMean, computeVariance } from "../statistics/index.ts";
import { evaluateTerm, type SplineTerm, SUPPORT, TERM_COLUMNS } from "./spline.ts";

/** The size of the perturbation that breaks ties, in standard deviations of the outcome. */
const PERTURBATION = 1e-8;

/** A pseudorandom number in [0, 1) from an integer hash of `index`. */
function hashToUnit(index: number): number {
  let hash = Math.imul(index + 1, 0x9e3779b1);
  hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}

/** The distinct rows of a regression on spline terms, with their counts as weights. Input order has no effect. */
export class QuantileDesign {
  readonly terms: readonly SplineTerm[];
  readonly rowCount: number;
  readonly columnCount: number;
  readonly weights: Float64Array;
  /** Less `centre`. */
  readonly outcome: Float64Array;
  /** `outcome` with ties broken, so that no vertex of the linear program is degenerate. */
  readonly perturbed: Float64Array;
  readonly centre: number;
  readonly outcomeSd: number;
  /** X′WX, row-major, and its factor. The coefficients of the factor's dropped columns stay 0. */
  readonly gram: Float64Array;
  readonly factor: Cholesky;
  private readonly levelFits: readonly Float64Array[];

  constructor(terms: readonly SplineTerm[], outcomeLevels: Int32Array, outcomeValues: Float64Array) {
    const { order, starts } = sortIntoGroups([...terms.map(({ levels }) => levels), outcomeLevels]);
    const distinctRows = gatherCodes(order, starts.subarray(0, -1));
    this.terms = terms.map((term) => ({ ...term, levels: gatherCodes(term.levels, distinctRows) }));
    this.rowCount = distinctRows.length;
    this.columnCount = terms.length * TERM_COLUMNS;
    this.weights = new Float64Array(this.rowCount).map((_, row) => starts[row + 1] - starts[row]);
    const outcome = gather(outcomeValues, gatherCodes(outcomeLevels, distinctRows));
    const centre = (this.centre = computeMean(outcome));
    const outcomeSd = (this.outcomeSd = Math.sqrt(computeVariance(outcome)) || 1);
    this.outcome = outcome.map((value) => value - centre);
    this.perturbed = this.outcome.map((value, row) => value + PERTURBATION * outcomeSd * hashToUnit(row));
    this.levelFits = terms.map(({ offsets }) => new Float64Array(offsets.length));
    this.gram = this.computeGram();
    this.factor = this.factorGram();
  }

  /** Adds `scale` times the predictors of `row` to `target`. */
  addRow(row: number, scale: number, target: Float64Array): void {
    for (let term = 0; term < this.terms.length; term++) {
      const { levels, offsets, values } = this.terms[term];
      const column = term * TERM_COLUMNS + offsets[levels[row]];
      for (let i = 0; i < SUPPORT; i++) target[column + i] += scale * values[SUPPORT * levels[row] + i];
    }
  }

  /** The inner product of the predictors of `row` and `vector`. */
  multiplyRow(row: number, vector: Float64Array): number {
    let total = 0;
    for (let term = 0; term < this.terms.length; term++)
      total += evaluateTerm(this.terms[term], term, this.terms[term].levels[row], vector);
    return total;
  }

  /** Writes `perturbed` less the fitted values to `residuals`. */
  computeResiduals(coefficients: Float64Array, residuals: Float64Array): void {
    let source = this.perturbed;
    for (let term = 0; term < this.terms.length; term++) {
      const { levels } = this.terms[term];
      const fits = this.levelFits[term];
      for (let level = 0; level < fits.length; level++)
        fits[level] = evaluateTerm(this.terms[term], term, level, coefficients);
      for (let row = 0; row < levels.length; row++) residuals[row] = source[row] - fits[levels[row]];
      source = residuals;
    }
  }

  /** 1 / √(x′(X′WX)⁻¹x) for each row: how little its fitted value moves when the coefficients do. */
  computeInverseSpreads(): Float64Array {
    const inverseRows = this.splitRows(this.factor.computeInverse());
    return this.weights.map((_, row) => {
      let leverage = 0;
      for (let term = 0; term < this.terms.length; term++) {
        const { levels, offsets, values } = this.terms[term];
        const column = term * TERM_COLUMNS + offsets[levels[row]];
        for (let i = 0; i < SUPPORT; i++)
          leverage += values[SUPPORT * levels[row] + i] * this.multiplyRow(row, inverseRows[column + i]);
      }
      return 1 / Math.sqrt(Math.max(leverage, Number.EPSILON));
    });
  }

  private splitRows(matrix: Float64Array): Float64Array[] {
    const size = this.columnCount;
    return Array.from({ length: size }, (_, row) => matrix.subarray(row * size, (row + 1) * size));
  }

  private computeGram(): Float64Array {
    const gram = new Float64Array(this.columnCount ** 2);
    const gramRows = this.splitRows(gram);
    this.terms.forEach(({ levels, offsets, values }, term) => {
      for (let row = 0; row < levels.length; row++) {
        const column = term * TERM_COLUMNS + offsets[levels[row]];
        for (let i = 0; i < SUPPORT; i++)
          this.addRow(row, this.weights[row] * values[SUPPORT * levels[row] + i], gramRows[column + i]);
      }
    });
    return gram;
  }

  /** Every term spans the intercept, so each after the first drops its largest column. */
  private factorGram(): Cholesky {
    const { gram, columnCount } = this;
    const diagonal = Array.from({ length: columnCount }, (_, column) => gram[column * (columnCount + 1)]);
    const scales = new Float64Array(columnCount).fill(10 * Math.max(...diagonal));
    for (let start = TERM_COLUMNS; start < columnCount; start += TERM_COLUMNS) {
      const squares = diagonal.slice(start, start + TERM_COLUMNS);
      scales[start + squares.indexOf(Math.max(...squares))] = Infinity;
    }
    return new Cholesky(gram, columnCount, scales);
  }
}
