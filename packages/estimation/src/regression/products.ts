import { computeCrossProducts } from "../linalg/index.ts";
import { appendDigit } from "../arrays/grouping.ts";
import { computeColumnOffsets, type Term } from "./terms.ts";

/** Categories are joined while they have at most this many combinations. */
const MAX_PATTERNS = 256;

/** Several categories as one, whose levels are their combinations. */
interface Patterns {
  readonly codes: Int32Array;
  /** For each combination, the indicator columns that are 1. */
  columns: readonly (readonly number[])[];
}

/** Terms laid out for cross-products, which cost a pass for each number and not for each pair of columns. */
export class TermProducts {
  private readonly width: number;
  private readonly numbers: Float64Array[] = [];
  private readonly numberColumns: number[] = [];
  private readonly patterns: Patterns[] = [];

  constructor(terms: readonly Term[]) {
    const offsets = computeColumnOffsets(terms);
    this.width = offsets[terms.length];
    terms.forEach((term, i) => {
      if ("codes" in term) return this.addCategory(term.codes, term.levels.length, offsets[i]);
      this.numbers.push(term.values);
      this.numberColumns.push(offsets[i]);
    });
  }

  /** Σ w·x·x′, row-major and symmetric. No weight may be negative. */
  sumWeighted(weights: Float64Array): Float64Array {
    const { width, numbers, numberColumns, patterns } = this;
    const products = new Float64Array(width * width);
    const add = (rows: readonly number[], columns: readonly number[], value: number): void => {
      for (const row of rows) for (const column of columns) products[row * width + column] += value;
    };
    const addBothWays: typeof add = (rows, columns, value) => {
      add(rows, columns, value);
      add(columns, rows, value);
    };
    if (numbers.length > 0)
      computeCrossProducts(numbers, weights).forEach((value, at) =>
        add([numberColumns[Math.floor(at / numbers.length)]], [numberColumns[at % numbers.length]], value),
      );
    patterns.forEach(({ codes, columns }, i) => {
      const count = columns.length;
      sumByCode(codes, count, weights).forEach((value, at) => add(columns[at], columns[at], value));
      numbers.forEach((values, j) =>
        sumProductsByCode(codes, count, weights, values).forEach((value, at) =>
          addBothWays(columns[at], [numberColumns[j]], value),
        ),
      );
      for (const other of patterns.slice(0, i))
        sumByPair(other, patterns[i], weights).forEach((value, at) =>
          addBothWays(other.columns[Math.floor(at / count)], columns[at % count], value),
        );
    });
    return products;
  }

  private addCategory(codes: Int32Array, levels: number, offset: number): void {
    const own = Array.from({ length: levels }, (_, level) => [offset + level]);
    const last = this.patterns.at(-1);
    if (last && last.columns.length * levels <= MAX_PATTERNS) {
      appendDigit(last.codes, codes, 0, levels);
      last.columns = last.columns.flatMap((earlier) => own.map((column) => [...earlier, ...column]));
    } else this.patterns.push({ codes: codes.slice(), columns: own });
  }
}

function sumByPair(first: Patterns, second: Patterns, weights: Float64Array): Float64Array {
  const count = second.columns.length;
  const totals = new Float64Array(first.columns.length * count);
  for (let row = 0; row < weights.length; row++)
    totals[first.codes[row] * count + second.codes[row]] += weights[row];
  return totals;
}

function sumByCode(codes: Int32Array, count: number, weights: Float64Array): Float64Array {
  const totals = new Float64Array(count);
  for (let row = 0; row < codes.length; row++) totals[codes[row]] += weights[row];
  return totals;
}

function sumProductsByCode(
  codes: Int32Array,
  count: number,
  weights: Float64Array,
  values: Float64Array,
): Float64Array {
  const totals = new Float64Array(count);
  for (let row = 0; row < codes.length; row++) totals[codes[row]] += weights[row] * values[row];
  return totals;
}

/** For terms that are summed with one set of weights only. */
export function computeTermProducts(terms: readonly Term[], weights: Float64Array): Float64Array {
  return new TermProducts(terms).sumWeighted(weights);
}
