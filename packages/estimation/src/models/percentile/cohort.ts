import {
  buildSplineTerm,
  evaluateTerm,
  fitQuantiles,
  type QuantileFit,
  type SplineTerm,
} from "../../quantile/index.ts";
import { gather, gatherCodes, type GrowthSample } from "../../sample/index.ts";
import { computeLevels } from "../common/score-levels.ts";
import { getRoundingScale } from "./knots.ts";

const QUANTILE_COUNT = 100;
const PROBABILITIES = Array.from({ length: QUANTILE_COUNT }, (_, i) => (i + 0.5) / QUANTILE_COUNT);
/** The quantiles at 0.155 and 0.845, which lie this many standard deviations apart in a normal distribution. */
const SPREAD = { lower: 15, upper: 84, sds: 2.0304 };

/** By score row. `percentile` and `order` are 0 where there is no percentile. */
export interface StudentPercentiles {
  readonly percentile: Uint8Array;
  readonly order: Uint8Array;
  /** The fitted median and standard deviation of scores given the student's priors, in scale-score points. */
  readonly median: Float32Array;
  readonly spread: Float32Array;
}

/** Students who took the same sequence of `order` + 1 tests. */
export interface Cohort {
  readonly order: number;
  /** The score rows that the regressions are fitted to, and those that get their percentiles from them. */
  readonly fittedRows: Int32Array;
  readonly scoredRows: Int32Array;
}

/** Fits the cohort's quantile regressions, and writes its students' results to `results`. */
export function scoreCohort(
  { panel, priors, scale }: GrowthSample,
  { order, fittedRows, scoredRows }: Cohort,
  getKnots: (row: number) => Float64Array,
  results: StudentPercentiles,
): void {
  const { score } = panel.scores;
  const priorRows = priors.slice(0, order).map(({ rows }) => rows);
  const knots = priorRows.map((rows) => getKnots(rows[fittedRows[0]]));
  const fitted = priorRows.map((rows) => computeLevels(gather(score, gatherCodes(rows, fittedRows))));
  const outcome = computeLevels(gather(score, fittedRows));
  const fit = fitQuantiles(
    fitted.map(({ codes, values }, lag) => buildSplineTerm(codes, values, knots[lag])),
    outcome.codes,
    outcome.values,
    PROBABILITIES,
  );
  const terms = priorRows.map((rows, lag) => {
    const { codes, values } = computeLevels(gather(score, gatherCodes(rows, scoredRows)));
    const range = fitted[lag].values;
    const clamp = (value: number): number => Math.min(range[range.length - 1], Math.max(range[0], value));
    return buildSplineTerm(codes, fit.isRankDeficient ? values.map(clamp) : values, knots[lag]);
  });
  countQuantilesBelow(
    terms,
    fit,
    { score, roundingScale: getRoundingScale(5, scale.getTestSd(fittedRows[0])) },
    scoredRows,
    results,
  );
}

/** The term's part of every fitted quantile, for each level. */
function tabulateTerm(term: SplineTerm, termIndex: number, { coefficients }: QuantileFit): Float64Array {
  const table = new Float64Array(term.offsets.length * QUANTILE_COUNT);
  for (let level = 0; level < term.offsets.length; level++)
    for (let quantile = 0; quantile < QUANTILE_COUNT; quantile++)
      table[level * QUANTILE_COUNT + quantile] = evaluateTerm(term, termIndex, level, coefficients[quantile]);
  return table;
}

function countQuantilesBelow(
  terms: readonly SplineTerm[],
  fit: QuantileFit,
  { score, roundingScale }: { readonly score: Float64Array; readonly roundingScale: number },
  rows: Int32Array,
  results: StudentPercentiles,
): void {
  const tables = terms.map((term, termIndex) => tabulateTerm(term, termIndex, fit));
  const quantiles = new Float64Array(QUANTILE_COUNT);
  for (let i = 0; i < rows.length; i++) {
    quantiles.fill(0);
    for (let term = 0; term < terms.length; term++) {
      const table = tables[term];
      const start = terms[term].levels[i] * QUANTILE_COUNT;
      for (let quantile = 0; quantile < QUANTILE_COUNT; quantile++)
        quantiles[quantile] += table[start + quantile];
    }
    const row = rows[i];
    // A rounded quantile is strictly below the score if the unrounded one is below `threshold`.
    const threshold = score[row] - 0.5 / roundingScale;
    let count = 0;
    for (let quantile = 0; quantile < QUANTILE_COUNT; quantile++) count += +(quantiles[quantile] < threshold);
    results.percentile[row] = Math.min(99, Math.max(1, count));
    results.order[row] = terms.length;
    results.median[row] = (quantiles[49] + quantiles[50]) / 2;
    results.spread[row] = Math.abs(quantiles[SPREAD.upper] - quantiles[SPREAD.lower]) / SPREAD.sds;
  }
}
