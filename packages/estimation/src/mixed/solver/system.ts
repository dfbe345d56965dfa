import { multiplyVector } from "../../linalg/cholesky.ts";
import { forEachBatch, CrossProductAccumulator } from "../../linalg/cross-products.ts";
import { groupIndexesByKey } from "../../linalg/lists.ts";
import type { MemoryLimit } from "../../linalg/memory.ts";
import type { SparsityPattern } from "../../linalg/sparse/ordering.ts";
import { SparseCholesky } from "../../linalg/sparse/sparse-cholesky.ts";
import { FactorStructure } from "../../linalg/sparse/structure.ts";
import { gatherCodes } from "../../arrays/gather.ts";
import { sum } from "../../statistics/moments.ts";
import type { Products, TermProducts } from "../products/products.ts";
import { IndexedCoupling, type FactorTerm } from "./indexed-coupling.ts";

/** How a term enters C: its effects are Λu, where u has unit variance or, for the absorbed factor, no prior. */
export interface Scaling {
  /** Row-major. */
  readonly lambda: Float64Array;
  readonly prior: 0 | 1;
}

export type SystemTerm = TermProducts & FactorTerm;

/** Numbers the terms' levels as nodes, the leading term's first, and lists each of those leaves' neighbours. */
function buildSparsityPattern({
  terms,
  leading,
  couplings,
}: Products): SparsityPattern & { firstNodes: number[] } {
  let nodes = terms[leading].levels;
  const firstNodes = terms.map(({ levels }, t) => (t === leading ? 0 : (nodes += levels) - levels));
  const sizes = new Int32Array(nodes);
  terms.forEach(({ levels, size }, t) => sizes.fill(size, firstNodes[t], firstNodes[t] + levels));

  const links = couplings.filter(({ left, right }) => left === leading && right !== leading);
  const leaves = new Int32Array(links.reduce((total, { leftLevels }) => total + leftLevels.length, 0));
  const neighbours = new Int32Array(leaves.length);
  let at = 0;
  for (const { right, leftLevels, rightLevels } of links) {
    leaves.set(leftLevels, at);
    for (let pair = 0; pair < rightLevels.length; pair++)
      neighbours[at++] = firstNodes[right] + rightLevels[pair];
  }
  const { starts, items } = groupIndexesByKey(leaves, terms[leading].levels);
  return { sizes, firstNodes, leafNeighbours: { starts, items: gatherCodes(neighbours, items) } };
}

/** Writes Λ′Z′[X y] for one term. */
function scaleBorder(
  { levels, size, border, columns }: SystemTerm,
  lambda: Float64Array,
  target: Float64Array,
): void {
  const width = border.length / (levels * size);
  for (let level = 0; level < levels; level++) {
    for (let to = 0; to < size; to++) {
      const row = (columns[level] + to) * width;
      for (let from = 0; from < size; from++) {
        const weight = lambda[from * size + to];
        const source = (level * size + from) * width;
        if (from === 0) for (let j = 0; j < width; j++) target[row + j] = weight * border[source + j];
        else for (let j = 0; j < width; j++) target[row + j] += weight * border[source + j];
      }
    }
  }
}

/** A′B for row-major matrices of `count` columns, where A is mostly zeros. */
function computeSparseProducts(a: Float64Array, b: Float64Array, count: number): Float64Array {
  const products = new Float64Array(count * count);
  for (let row = 0; row < a.length; row += count) {
    for (let i = 0; i < count; i++) {
      const entry = a[row + i];
      if (entry !== 0) for (let j = 0; j < count; j++) products[i * count + j] += entry * b[row + j];
    }
  }
  return products;
}

/** The matrix C = Λ′Z′ZΛ + I and its border Λ′Z′[X y], laid out once and refilled for each Λ. */
export class PenalizedSystem {
  readonly terms: readonly SystemTerm[];
  readonly width: number;
  /** [X y]′[X y] */
  readonly corner: Float64Array;
  private readonly structure: FactorStructure;
  private readonly cholesky: SparseCholesky;
  private readonly couplings: readonly IndexedCoupling[];
  private readonly levelSums = new Map<number, CrossProductAccumulator>();

  constructor(products: Products, corner: Float64Array, limit: MemoryLimit) {
    const pattern = buildSparsityPattern(products);
    const structure = (this.structure = new FactorStructure(pattern, limit));
    const variates = products.terms.reduce((total, { size }) => total + size * size, 0);
    this.corner = corner;
    this.width = Math.sqrt(corner.length);
    this.cholesky = new SparseCholesky(structure, Math.max(this.width, variates), limit);
    this.terms = products.terms.map((term, t) => {
      const first = pattern.firstNodes[t];
      return { ...term, columns: structure.columnOfNode.subarray(first, first + term.levels) };
    });
    this.couplings = products.couplings.map(
      (coupling) => new IndexedCoupling(coupling, this.terms, structure),
    );
  }

  /** ‖Z_i′Z_j‖² for every two columns i and j of the terms. */
  computeSquaredCouplings(): Float64Array {
    const sizes = this.terms.map(({ size }) => size);
    const count = sum(sizes);
    const squares = new Float64Array(count * count);
    for (const coupling of this.couplings) {
      const [left, right] = [coupling.left, coupling.right].map((t) => sum(sizes.slice(0, t)));
      const size = sizes[coupling.right];
      coupling.sumSquares().forEach((square, at) => {
        const [i, j] = [left + Math.floor(at / size), right + (at % size)];
        squares[i * count + j] = squares[j * count + i] = square;
      });
    }
    return squares;
  }

  /** Factors C, and returns log |C|; NaN if rounding has made C indefinite. */
  factor(scalings: readonly Scaling[]): number {
    const { entries } = this.cholesky;
    entries.fill(0);
    for (const coupling of this.couplings) {
      const { left, right, positions } = coupling;
      coupling.assemble(scalings[left].lambda, scalings[right].lambda, entries);
      if (left !== right) continue;
      const { size } = this.terms[left];
      const { prior } = scalings[left];
      for (let block = 0; block < positions.length; block += size * size) {
        for (let a = 0; a < size; a++) entries[positions[block + a * (size + 1)]] += prior;
      }
    }
    return this.cholesky.factor() ? this.computeLogDeterminant() : NaN;
  }

  /** Returns [X y]′V⁻¹[X y], where V = I + ZΛΛ′Z′. */
  eliminateBorder(scalings: readonly Scaling[]): Float64Array {
    const sides = this.cholesky.getRightSides(this.width);
    this.terms.forEach((term, t) => scaleBorder(term, scalings[t].lambda, sides));
    return this.cholesky.solveForward(this.width).map((explained, i) => this.corner[i] - explained);
  }

  /** After `eliminateBorder`: C⁻¹Λ′Z′[X y], which the next solve overwrites. */
  solveBorder(): Float64Array {
    this.cholesky.solveBackward(this.width);
    return this.cholesky.getRightSides(this.width);
  }

  /** After `solveBorder`: the cross-products over a term's levels of each level's rows of it, laid end to end. */
  computeSolvedProducts({ size, columns }: SystemTerm): Float64Array {
    const { width } = this;
    const step = size * width;
    const sums = this.levelSums.get(size) ?? new CrossProductAccumulator(step);
    this.levelSums.set(size, sums);
    const solved = this.cholesky.getRightSides(width);
    const { batch } = sums;
    forEachBatch(columns, (firsts) => {
      // Levels that follow one another in the factor are copied together.
      for (let start = 0, end = 1; start < firsts.length; start = end++) {
        while (end < firsts.length && firsts[end] === firsts[end - 1] + size) end++;
        const from = firsts[start] * width;
        batch.set(solved.subarray(from, from + (end - start) * step), start * step);
      }
      sums.addRows(firsts.length);
    });
    return sums.flushSums();
  }

  /** C⁻¹Λ′Z′[X y]·`contrast`, with one right side in place of the whole border. */
  solveContrast(scalings: readonly Scaling[], contrast: Float64Array): Float64Array {
    const side = this.cholesky.getRightSides(1);
    this.terms.forEach((term, t) =>
      scaleBorder({ ...term, border: multiplyVector(term.border, contrast) }, scalings[t].lambda, side),
    );
    this.cholesky.solveForward(1);
    this.cholesky.solveBackward(1);
    return side.slice();
  }

  /** W′V⁻¹W for the variates W = ZΛx. Term t owns `counts[t]` of the columns of x, which are zero outside it. */
  computeVariateProducts(x: Float64Array, counts: readonly number[]): Float64Array {
    const count = sum(counts);
    const product = this.cholesky.getRightSides(count).fill(0);
    let first = 0;
    counts.forEach((own, t) => {
      for (const coupling of this.couplings) coupling.multiply(t, x, product, count, first, first + own);
      first += own;
    });
    const plain = computeSparseProducts(x, product, count);
    return this.cholesky.solveForward(count).map((explained, i) => plain[i] - explained);
  }

  /** The same, as x′(I − C⁻¹)x, which loses its digits as a variance goes to zero. */
  computeInteriorVariateProducts(x: Float64Array): Float64Array {
    const count = x.length / this.structure.columns;
    this.cholesky.getRightSides(count).set(x);
    const plain = this.cholesky.computeRightSideProducts(count);
    return this.cholesky.solveForward(count).map((explained, i) => plain[i] - explained);
  }

  /** Replaces the factor by the selected inverse of C. */
  invert(): void {
    this.cholesky.invert();
  }

  /** After `invert`: the entry of C⁻¹ in two columns of one level. */
  getInverseEntry(one: number, other: number): number {
    return this.cholesky.entries[this.structure.getEntryIndex(one, other)];
  }

  /**
   * After `invert`: for each term, the sum over its levels of the diagonal blocks of Λ′Z′V⁻¹ZΛ. That is I − C⁻¹, but
   * it is taken as C⁻¹Λ′Z′ZΛ, which keeps every digit as a variance goes to zero.
   */
  computeTraces(): Float64Array[] {
    const totals = this.terms.map(({ size }) => new Float64Array(size * size));
    for (const coupling of this.couplings) coupling.addTraces(this.cholesky.entries, totals);
    return totals;
  }

  private computeLogDeterminant(): number {
    let total = 0;
    for (const { levels, size, columns, repeats } of this.terms) {
      for (let level = 0, firstRepeated = levels - repeats.length; level < levels; level++) {
        const weight = level < firstRepeated ? 1 : repeats[level - firstRepeated];
        for (let a = 0; a < size; a++) total += weight * this.cholesky.getLogPivot(columns[level] + a);
      }
    }
    return total;
  }
}
