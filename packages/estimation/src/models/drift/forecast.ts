import { Cholesky } from "../../linalg/index.ts";
import { sumBy } from "../../statistics/index.ts";
import type { Pooled } from "../common/pooling.ts";
import type { ScoreGroup } from "../common/score-block.ts";
import type { YearMean } from "./autocovariance.ts";

/** A teacher's classes in one year, averaged by their precisions. */
export interface TeacherYear extends YearMean {
  readonly teacher: number;
  readonly classes: readonly ScoreGroup[];
  readonly pooled: Pooled;
  /** The variance of `mean` around the teacher's true effect in that year. */
  readonly errorVariance: number;
}

export interface Forecast {
  readonly estimate: number;
  readonly se: number;
  readonly sources: readonly TeacherYear[];
  /** Of the sources' means. */
  readonly weights: Float64Array;
}

/** The best linear predictor of a teacher's effect in a year, from other years. `byLag[0]` is its variance. */
export function forecastYear(
  year: number,
  sources: readonly TeacherYear[],
  byLag: readonly number[],
): Forecast {
  const size = sources.length;
  const covariances = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    for (let j = i; j < size; j++) covariances[i * size + j] = byLag[sources[j].year - sources[i].year];
    covariances[i * size + i] += sources[i].errorVariance;
  }
  const withTarget = sources.map((source) => byLag[Math.abs(source.year - year)]);
  const weights = new Cholesky(covariances, size).solve(withTarget);
  const explained = sumBy(withTarget, (covariance, i) => weights[i] * covariance);
  const estimate = sumBy(sources, ({ mean }, i) => weights[i] * mean);
  return { estimate, se: Math.sqrt(byLag[0] - explained), sources, weights };
}
