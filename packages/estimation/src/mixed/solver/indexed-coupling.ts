import type { FactorStructure } from "../../linalg/sparse/structure.ts";
import { gather, gatherCodes } from "../../arrays/gather.ts";
import type { Coupling } from "../products/products.ts";

export interface FactorTerm {
  readonly size: number;
  /** Each level's first column in the factor. */
  readonly columns: Int32Array;
  readonly repeats: readonly number[];
}

/** A coupling with the index of each of its entries in the factor, and its blocks as last scaled by Λ. */
export class IndexedCoupling {
  readonly left: number;
  readonly right: number;
  readonly positions: Int32Array;
  private readonly values: Float64Array;
  private readonly scaled: Float64Array;
  /** How many identical blocks each of the last ones represents. */
  private readonly repeats: readonly number[];
  private readonly leftSize: number;
  private readonly rightSize: number;
  private readonly leftColumns: Int32Array;
  private readonly rightColumns: Int32Array;

  constructor(coupling: Coupling, terms: readonly FactorTerm[], structure: FactorStructure) {
    ({ left: this.left, right: this.right, values: this.values } = coupling);
    const leftSize = (this.leftSize = terms[this.left].size);
    const rightSize = (this.rightSize = terms[this.right].size);
    const leftColumns = (this.leftColumns = gatherCodes(terms[this.left].columns, coupling.leftLevels));
    const rightColumns = (this.rightColumns = gatherCodes(terms[this.right].columns, coupling.rightLevels));
    this.repeats = this.left === this.right ? terms[this.left].repeats : [];
    this.scaled = new Float64Array(this.values.length);
    const positions = (this.positions = new Int32Array(this.values.length));
    for (let pair = 0, at = 0; pair < leftColumns.length; pair++) {
      for (let a = 0; a < leftSize; a++) {
        for (let b = 0; b < rightSize; b++) {
          positions[at++] = structure.getEntryIndex(leftColumns[pair] + a, rightColumns[pair] + b);
        }
      }
    }
  }

  /** Writes Λ′Z′ZΛ into the matrix. Each Λ is row-major. */
  assemble(leftLambda: Float64Array, rightLambda: Float64Array, entries: Float64Array): void {
    const { leftSize, rightSize, values, scaled, positions } = this;
    const step = leftSize * rightSize;
    scaled.fill(0);
    for (let from = 0; from < step; from++) {
      for (let to = 0; to < step; to++) {
        const weight =
          leftLambda[Math.floor(from / rightSize) * leftSize + Math.floor(to / rightSize)] *
          rightLambda[(from % rightSize) * rightSize + (to % rightSize)];
        for (let block = 0; block < values.length; block += step)
          scaled[block + to] += weight * values[block + from];
      }
    }
    for (let at = 0; at < scaled.length; at++) entries[positions[at]] = scaled[at];
  }

  /** Adds this part of Λ′Z′ZΛ·x to `product`, for x that is zero outside one term. Both have `count` columns. */
  multiply(
    term: number,
    x: Float64Array,
    product: Float64Array,
    count: number,
    firstSide: number,
    endSide: number,
  ): void {
    if (term !== this.left && term !== this.right) return;
    const { leftSize, rightSize, leftColumns, rightColumns, scaled } = this;
    const fromLeft = term === this.left;
    for (let pair = 0, at = 0; pair < leftColumns.length; pair++) {
      for (let a = 0; a < leftSize; a++) {
        for (let b = 0; b < rightSize; b++, at++) {
          const left = (leftColumns[pair] + a) * count;
          const right = (rightColumns[pair] + b) * count;
          const from = fromLeft ? left : right;
          const to = fromLeft ? right : left;
          for (let side = firstSide; side < endSide; side++)
            product[to + side] += scaled[at] * x[from + side];
        }
      }
    }
  }

  /** The sum over the blocks of each entry's square. */
  sumSquares(): Float64Array {
    const { values } = this;
    return new Float64Array(this.leftSize * this.rightSize).map((_, at) =>
      this.sumProducts(values, at, values, at),
    );
  }

  /** Adds this part of the diagonal blocks of C⁻¹·Λ′Z′ZΛ, summed over levels, to both terms' totals. */
  addTraces(inverse: Float64Array, totals: readonly Float64Array[]): void {
    const { leftSize, rightSize, scaled } = this;
    const step = leftSize * rightSize;
    const blocks = gather(inverse, this.positions);
    for (let one = 0; one < step; one++) {
      for (let other = 0; other < step; other++) {
        const [a, b] = [Math.floor(one / rightSize), one % rightSize];
        const [c, d] = [Math.floor(other / rightSize), other % rightSize];
        if (a !== c && b !== d) continue;
        const total = this.sumProducts(blocks, one, scaled, other);
        if (b === d) totals[this.left][a * leftSize + c] += total;
        if (a === c && this.left !== this.right) totals[this.right][b * rightSize + d] += total;
      }
    }
  }

  /** The sum over the blocks of one entry of `a` times one of `b`. */
  private sumProducts(a: Float64Array, ofA: number, b: Float64Array, ofB: number): number {
    const { repeats } = this;
    const step = this.leftSize * this.rightSize;
    let total = 0;
    let block = 0;
    for (const end = a.length - repeats.length * step; block < end; block += step)
      total += a[block + ofA] * b[block + ofB];
    for (let i = 0; i < repeats.length; i++, block += step)
      total += repeats[i] * a[block + ofA] * b[block + ofB];
    return total;
  }
}
