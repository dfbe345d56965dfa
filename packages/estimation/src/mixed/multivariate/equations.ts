import { Cholesky, computeDotProduct } from "../../linalg/index.ts";
import type { MemoryLimit } from "../../linalg/memory.ts";
import { SparseCholesky } from "../../linalg/sparse/sparse-cholesky.ts";
import { FactorStructure } from "../../linalg/sparse/structure.ts";
import type { MultivariateDesign, MultivariateParameters } from "./design.ts";

/** An outcome with less residual spread than this, given the others, would make the equations lose their digits. */
const MIN_CONDITIONAL_SD = 0.01;

/** The records that have the same outcomes, with their matrices at the current parameters. */
export interface MissingPattern {
  readonly observed: readonly number[];
  recordCount: number;
  /** P, the inverse residual covariance, with zeros for missing outcomes. */
  readonly precision: Float64Array;
  /** (P·L)′, terms × outcomes. */
  readonly weightedLoadings: Float64Array;
  /** L′·P·L, terms × terms. */
  readonly termProducts: Float64Array;
}

/**
 * Henderson's equations C·b = W′R⁻¹y. Each outcome's mean is treated as a further term with one level and no
 * prior, so a record's rows of W are its membership weights times the columns of one loading matrix L.
 */
export class MultivariateEquations {
  readonly design: MultivariateDesign;
  readonly recordCount: number;
  /** The random terms, then one for each outcome's mean. */
  readonly termCount: number;
  readonly patterns: MissingPattern[] = [];
  readonly recordPatterns: Int32Array;
  /** Record i has the cells from `cellStarts[i]`: its memberships, then the means of its observed outcomes. */
  readonly cellStarts: Int32Array;
  readonly cellTerms: Int32Array;
  readonly cellColumns: Int32Array;
  readonly cellWeights: Float64Array;
  /** For each record in turn, the factor's entry for each pair of its cells, lower triangle by rows. */
  readonly pairEntries: Int32Array;
  readonly levelColumns: Int32Array;
  readonly structure: FactorStructure;
  readonly factor: SparseCholesky;
  /** L′, terms × outcomes. */
  readonly loadingMatrix: Float64Array;
  /** b, by column of the factor. */
  readonly solution: Float64Array;
  /** The design's outcomes, with 0 for missing ones. */
  readonly response: Float64Array;

  constructor(design: MultivariateDesign, maxRightSides: number, limit: MemoryLimit) {
    const { outcomeCount, outcomes, memberships, levelTerms, terms } = design;
    const recordCount = (this.recordCount = outcomes.length / outcomeCount);
    this.design = design;
    this.termCount = terms.length + outcomeCount;
    this.response = outcomes.map((value) => value || 0);
    this.loadingMatrix = new Float64Array(this.termCount * outcomeCount);
    this.recordPatterns = this.groupByPattern();

    const scoreCount = this.patterns.reduce(
      (total, each) => total + each.recordCount * each.observed.length,
      0,
    );
    const cellCount = memberships.levels.length + scoreCount;
    const [starts, nodes] = [new Int32Array(recordCount + 1), new Int32Array(cellCount)];
    this.cellStarts = starts;
    this.cellTerms = new Int32Array(cellCount);
    this.cellWeights = new Float64Array(cellCount).fill(1);
    let pairCount = 0;
    for (let record = 0, cell = 0; record < recordCount; record++) {
      for (let i = memberships.starts[record]; i < memberships.starts[record + 1]; i++, cell++) {
        nodes[cell] = recordCount + memberships.levels[i];
        this.cellTerms[cell] = levelTerms[memberships.levels[i]];
        this.cellWeights[cell] = memberships.weights[i];
      }
      for (const outcome of this.patterns[this.recordPatterns[record]].observed) {
        nodes[cell] = recordCount + levelTerms.length + outcome;
        this.cellTerms[cell++] = terms.length + outcome;
      }
      starts[record + 1] = cell;
      pairCount += ((cell - starts[record]) * (cell - starts[record] + 1)) / 2;
    }
    limit.checkDoubleCount(pairCount);

    // A record is a leaf with no column of its own, which joins all of its cells.
    const sizes = new Int32Array(recordCount + levelTerms.length + outcomeCount).fill(1, recordCount);
    const structure = new FactorStructure({ sizes, leafNeighbours: { starts, items: nodes } }, limit);
    this.structure = structure;
    this.cellColumns = nodes.map((node) => structure.columnOfNode[node]);
    this.levelColumns = structure.columnOfNode.slice(recordCount, recordCount + levelTerms.length);
    this.pairEntries = new Int32Array(pairCount);
    for (let record = 0, pair = 0; record < recordCount; record++)
      for (let a = starts[record]; a < starts[record + 1]; a++)
        for (let b = starts[record]; b <= a; b++)
          this.pairEntries[pair++] = structure.getEntryIndex(this.cellColumns[a], this.cellColumns[b]);
    this.factor = new SparseCholesky(structure, maxRightSides, limit);
    this.solution = new Float64Array(structure.columns);
  }

  /** Factors and solves the equations. Returns −2 restricted log likelihood, or NaN outside the parameter space. */
  solve(parameters: MultivariateParameters): number {
    const { factor, structure, design, patterns } = this;
    let objective = this.updatePatterns(parameters);
    if (Number.isNaN(objective)) return NaN;
    factor.entries.fill(0);
    const rightSide = factor.getRightSides(1).fill(0);
    objective += this.addRecords(rightSide);
    this.levelColumns.forEach((column, level) => {
      const variance = parameters.variances[design.levelTerms[level]];
      factor.entries[structure.getEntryIndex(column, column)] += 1 / variance;
      objective += Math.log(variance);
    });
    if (!factor.factor()) return NaN;
    for (let column = 0; column < structure.columns; column++) objective += factor.getLogPivot(column);
    objective -= factor.solveForward(1)[0];
    factor.solveBackward(1);
    this.solution.set(rightSide);
    const scoreCount = patterns.reduce((total, each) => total + each.recordCount * each.observed.length, 0);
    return objective + (scoreCount - design.outcomeCount) * Math.log(2 * Math.PI);
  }

  /** Writes a record's P·e at the start of `state`, then its total effect in each term. */
  computeRecordState(record: number, state: Float64Array): void {
    const { termCount, cellStarts, cellTerms, cellWeights, cellColumns, solution, response } = this;
    const { outcomeCount } = this.design;
    const { precision, weightedLoadings } = this.patterns[this.recordPatterns[record]];
    for (let i = 0; i < termCount; i++) state[outcomeCount + i] = 0;
    for (let cell = cellStarts[record]; cell < cellStarts[record + 1]; cell++)
      state[outcomeCount + cellTerms[cell]] += cellWeights[cell] * solution[cellColumns[cell]];
    for (let a = 0; a < outcomeCount; a++) {
      let total = 0;
      for (let b = 0; b < outcomeCount; b++)
        total += precision[a * outcomeCount + b] * response[record * outcomeCount + b];
      for (let term = 0; term < termCount; term++)
        total -= weightedLoadings[term * outcomeCount + a] * state[outcomeCount + term];
      state[a] = total;
    }
  }

  private groupByPattern(): Int32Array {
    const { outcomeCount, outcomes } = this.design;
    const indexByMask = new Map<number, number>();
    return Int32Array.from({ length: this.recordCount }, (_, record) => {
      const isObserved = (outcome: number): boolean =>
        !Number.isNaN(outcomes[record * outcomeCount + outcome]);
      let mask = 0;
      for (let outcome = 0; outcome < outcomeCount; outcome++) mask = 2 * mask + Number(isObserved(outcome));
      const index = indexByMask.getOrInsert(mask, this.patterns.length);
      this.patterns[index] ??= {
        observed: [...Array(outcomeCount).keys()].filter(isObserved),
        recordCount: 0,
        precision: new Float64Array(outcomeCount ** 2),
        weightedLoadings: new Float64Array(this.termCount * outcomeCount),
        termProducts: new Float64Array(this.termCount ** 2),
      };
      this.patterns[index].recordCount++;
      return index;
    });
  }

  /** Returns the log determinant of R over all records, or NaN if a block is not positive definite. */
  private updatePatterns({ residualCovariance, loadings }: MultivariateParameters): number {
    const { loadingMatrix } = this;
    const { outcomeCount, terms } = this.design;
    terms.forEach((entries, term) => {
      for (const { outcome, loading } of entries)
        loadingMatrix[term * outcomeCount + outcome] = loadings[loading];
    });
    for (let a = 0; a < outcomeCount; a++) loadingMatrix[(terms.length + a) * outcomeCount + a] = 1;
    let logDeterminant = 0;
    for (const { observed, recordCount, precision, weightedLoadings, termProducts } of this.patterns) {
      const indexes = observed.flatMap((a) => observed.map((b) => a * outcomeCount + b));
      const block = new Cholesky(
        Float64Array.from(indexes, (index) => residualCovariance[index]),
        observed.length,
      );
      const isNearlySingular = observed.some(
        (_, i) => block.lower[i * (observed.length + 1)] < MIN_CONDITIONAL_SD,
      );
      if (isNearlySingular) return NaN;
      logDeterminant += recordCount * block.computeLogDeterminant();
      block.computeInverse().forEach((value, i) => (precision[indexes[i]] = value));
      weightedLoadings.set(multiplyByTranspose(loadingMatrix, precision, outcomeCount));
      termProducts.set(multiplyByTranspose(weightedLoadings, loadingMatrix, outcomeCount));
    }
    return logDeterminant;
  }

  /** Adds W′R⁻¹W to the factor's entries and W′R⁻¹y to `rightSide`. Returns y′R⁻¹y. */
  private addRecords(rightSide: Float64Array): number {
    const { termCount, cellStarts, cellTerms, cellWeights, cellColumns, pairEntries, response } = this;
    const { outcomeCount } = this.design;
    const { entries } = this.factor;
    let squares = 0;
    for (let record = 0, pair = 0; record < this.recordCount; record++) {
      const { termProducts, weightedLoadings } = this.patterns[this.recordPatterns[record]];
      const offset = record * outcomeCount;
      for (let a = cellStarts[record]; a < cellStarts[record + 1]; a++) {
        const term = cellTerms[a];
        for (let b = cellStarts[record]; b <= a; b++)
          entries[pairEntries[pair++]] +=
            cellWeights[a] * cellWeights[b] * termProducts[term * termCount + cellTerms[b]];
        let total = 0;
        for (let i = 0; i < outcomeCount; i++)
          total += weightedLoadings[term * outcomeCount + i] * response[offset + i];
        rightSide[cellColumns[a]] += cellWeights[a] * total;
        const outcome = term - (termCount - outcomeCount);
        if (outcome >= 0) squares += total * response[offset + outcome];
      }
    }
    return squares;
  }
}

/** A·B′ for row-major matrices that both have `width` columns. */
export function multiplyByTranspose(left: Float64Array, right: Float64Array, width: number): Float64Array {
  const columnCount = right.length / width;
  const product = new Float64Array((left.length / width) * columnCount);
  for (let i = 0; i < product.length; i++)
    product[i] = computeDotProduct(
      left,
      Math.floor(i / columnCount) * width,
      right,
      (i % columnCount) * width,
      width,
    );
  return product;
}
