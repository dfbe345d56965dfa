import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import { ChalklineError } from "../../errors/index.ts";
import type { Autocovariance } from "./details.ts";
import type { DriftSettings } from "./settings.ts";

/** The smallest eigenvalue that is allowed, as a share of the largest covariance. */
const EIGENVALUE_FLOOR = 1e-3;

export interface YearMean {
  readonly year: number;
  readonly students: number;
  readonly mean: number;
}

/** Weighted sums over the pairs of years at one lag. */
class LagPairSums {
  count = 0;
  private weight = 0;
  private earlier = 0;
  private later = 0;
  private products = 0;

  add(earlier: YearMean, later: YearMean): void {
    const weight = earlier.students + later.students;
    this.count++;
    this.weight += weight;
    this.earlier += weight * earlier.mean;
    this.later += weight * later.mean;
    this.products += weight * earlier.mean * later.mean;
  }

  computeCovariance(): number {
    const { count, weight } = this;
    return ((this.products / weight - (this.earlier * this.later) / weight ** 2) * count) / (count - 1);
  }
}

/** From lag 1 to the longest in the data. Takes each teacher's years, in order. */
export function estimateAutocovariances(
  teachers: readonly (readonly YearMean[])[],
  { lagLimit, minPairs }: DriftSettings,
): Autocovariance[] {
  const longest = teachers.reduce(
    (max, years) => Math.max(max, years[years.length - 1].year - years[0].year),
    0,
  );
  const byLag = Array.from({ length: longest + 1 }, () => new LagPairSums());
  for (const years of teachers)
    for (let later = 1; later < years.length; later++)
      for (let earlier = 0; earlier < later; earlier++)
        byLag[years[later].year - years[earlier].year].add(years[earlier], years[later]);

  const lags = [...byLag.keys()].slice(1);
  const supported = lags.filter((lag) => lag <= lagLimit && byLag[lag].count >= minPairs);
  if (supported.length === 0) {
    const max = Math.max(0, ...byLag.slice(0, lagLimit + 1).map(({ count }) => count));
    throw new ChalklineError(
      "INSUFFICIENT_DATA",
      "Forecasts need teachers with scores in more than one year. " +
        `The best-supported lag has ${max} pairs of years, and the setting minPairs asks for ${minPairs}.`,
    );
  }
  return lags.map((lag) => {
    const source = supported.findLast((item) => item <= lag) ?? supported[0];
    return {
      lag,
      covariance: byLag[source].computeCovariance(),
      pairs: byLag[lag].count,
      estimated: source === lag,
    };
  });
}

/** How much the variance, at lag 0, must rise for the covariances to form a positive definite matrix. */
export function computeDefinitenessShortfall(byLag: readonly number[]): number {
  const toeplitz = new Matrix(byLag.map((_, i) => byLag.map((_, j) => byLag[Math.abs(i - j)])));
  const { realEigenvalues } = new EigenvalueDecomposition(toeplitz, { assumeSymmetric: true });
  return Math.max(0, EIGENVALUE_FLOOR * Math.max(...byLag) - Math.min(...realEigenvalues));
}
