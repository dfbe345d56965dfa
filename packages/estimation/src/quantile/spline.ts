/** The number of cubic B-splines that are nonzero at one point. */
export const SUPPORT = 4;
const INTERIOR_PROBABILITIES = [0.2, 0.4, 0.6, 0.8];
/** The number of B-splines of one term. They sum to 1, so they span the intercept. */
export const TERM_COLUMNS = SUPPORT + INTERIOR_PROBABILITIES.length;

/** One predictor's cubic B-spline basis, evaluated once for each level (distinct value). */
export interface SplineTerm {
  /** By row. */
  readonly levels: Int32Array;
  /** By level: the index of its first nonzero B-spline. */
  readonly offsets: Int32Array;
  /** By level: the values of its `SUPPORT` nonzero B-splines. */
  readonly values: Float64Array;
}

/**
 * The knot vector for a predictor: interior knots at its quintiles (Hyndman and Fan's type 7), and boundary knots
 * a tenth of its range beyond each end, all rounded.
 * @param values The distinct values, ascending.
 * @param counts The frequency of each.
 * @param roundingScale Knots are multiples of 1 / `roundingScale`.
 */
export function chooseKnots(values: Float64Array, counts: Int32Array, roundingScale: number): Float64Array {
  const total = counts.reduce((a, b) => a + b, 0);
  const getOrderStatistic = (rank: number): number => {
    let level = 0;
    for (let seen = counts[0]; seen <= rank && level + 1 < values.length;) seen += counts[++level];
    return values[level];
  };
  const interior = INTERIOR_PROBABILITIES.map((probability) => {
    const position = (total - 1) * probability;
    const rank = Math.floor(position);
    const below = getOrderStatistic(rank);
    return below + (position - rank) * (getOrderStatistic(rank + 1) - below);
  });
  const [min, max] = [values[0], values[values.length - 1]];
  const margin = 0.1 * (max - min);
  const repeat = (knot: number): number[] => new Array<number>(SUPPORT).fill(knot);
  const knots = [...repeat(min - margin), ...interior, ...repeat(max + margin)];
  return Float64Array.from(knots, (knot) => Math.round(knot * roundingScale) / roundingScale);
}

/** Evaluates the basis at `levelValues`, which must lie between the boundary knots, by the Cox–de Boor recurrence. */
export function buildSplineTerm(
  levels: Int32Array,
  levelValues: Float64Array,
  knots: Float64Array,
): SplineTerm {
  const offsets = new Int32Array(levelValues.length);
  const values = new Float64Array(SUPPORT * levelValues.length);
  levelValues.forEach((x, level) => {
    let span = SUPPORT - 1;
    while (span < TERM_COLUMNS - 1 && knots[span + 1] <= x) span++;
    offsets[level] = span - SUPPORT + 1;
    const start = SUPPORT * level;
    values[start] = 1;
    for (let degree = 1; degree < SUPPORT; degree++) {
      let carry = 0;
      for (let i = 0; i < degree; i++) {
        const left = knots[span + 1 - degree + i];
        const right = knots[span + 1 + i];
        const scaled = values[start + i] / (right - left);
        values[start + i] = carry + (right - x) * scaled;
        carry = (x - left) * scaled;
      }
      values[start + degree] = carry;
    }
  });
  return { levels, offsets, values };
}

/** The fitted value of term `termIndex` at `level`. `coefficients` has `TERM_COLUMNS` entries for each term. */
export function evaluateTerm(
  { offsets, values }: SplineTerm,
  termIndex: number,
  level: number,
  coefficients: Float64Array,
): number {
  const column = termIndex * TERM_COLUMNS + offsets[level];
  const start = SUPPORT * level;
  return (
    values[start] * coefficients[column] +
    values[start + 1] * coefficients[column + 1] +
    values[start + 2] * coefficients[column + 2] +
    values[start + 3] * coefficients[column + 3]
  );
}
