import { computeMean, sum, computeVariance, Z_95 } from "../../statistics/index.ts";
import type { Statistic } from "./fields.ts";
import { throwInsufficientData } from "./skipped-analyses.ts";
import { computeInterval, buildStatistic } from "./inference.ts";

/** Fewer independent groups than this give no usable standard error. */
export const MIN_CLUSTERS = 3;

/** The standard error of a statistic whose error is the sum of its observations' influences. */
export function computeClusteredError(
  influence: ArrayLike<number>,
  cluster: ArrayLike<number>,
): { se: number; clusters: number } {
  const totals = new Map<number, number>();
  for (let i = 0; i < influence.length; i++)
    totals.set(cluster[i], (totals.get(cluster[i]) ?? 0) + influence[i]);
  const clusters = totals.size;
  if (clusters < MIN_CLUSTERS)
    throwInsufficientData(`An interval needs at least ${MIN_CLUSTERS} independent units.`);
  return { se: Math.sqrt(clusters * computeVariance([...totals.values()])), clusters };
}

export function estimateClusteredRatio(
  numerators: readonly number[],
  denominators: readonly number[],
  cluster: ArrayLike<number>,
): Statistic {
  const total = sum(denominators);
  const ratio = sum(numerators) / total;
  const influence = numerators.map((value, i) => (value - ratio * denominators[i]) / total);
  const { se, clusters } = computeClusteredError(influence, cluster);
  return buildStatistic(ratio, se, numerators.length, clusters);
}

export function estimateClusteredMean(values: readonly number[], cluster: ArrayLike<number>): Statistic {
  return estimateClusteredRatio(
    values,
    values.map(() => 1),
    cluster,
  );
}

/** Pearson's correlation, with an interval on Fisher's scale that allows for units that appear in several pairs. */
export function estimateClusteredCorrelation(
  x: readonly number[],
  y: readonly number[],
  cluster: ArrayLike<number>,
): Statistic {
  const [zx, zy] = [standardiseValues(x), standardiseValues(y)];
  const r = Math.max(-1, Math.min(1, sum(zx.map((value, i) => value * zy[i])) / (x.length - 1)));
  if (Number.isNaN(r)) throwInsufficientData("A correlation needs values that vary.");
  const influence = zx.map((a, i) => (a * zy[i] - (r / 2) * (a * a + zy[i] * zy[i])) / x.length);
  const { se, clusters } = computeClusteredError(influence, cluster);
  if (1 - r * r < 1e-12) return { value: r, lower: r, upper: r, count: x.length };
  // The sandwich is too small in small samples, where the error for independent normal pairs is the better guide.
  const fisherSe = Math.max(se / (1 - r * r), 1 / Math.sqrt(Math.max(1, x.length - 3)));
  const { lower, upper } = computeInterval(Math.atanh(r), fisherSe, clusters);
  return { value: r, lower: Math.tanh(lower), upper: Math.tanh(upper), count: x.length };
}

/** A share of independent trials, with Wilson's interval. */
export function estimateProportion(successes: number, trials: number): Statistic {
  const value = successes / trials;
  const spread = Z_95 ** 2 / trials;
  const centre = (value + spread / 2) / (1 + spread);
  const margin = Math.sqrt(spread * (value * (1 - value) + spread / 4)) / (1 + spread);
  return {
    value,
    lower: Math.min(value, centre - margin),
    upper: Math.max(value, centre + margin),
    count: trials,
  };
}

export function standardiseValues(values: readonly number[]): number[] {
  const [centre, spread] = [computeMean(values), Math.sqrt(computeVariance(values))];
  return values.map((value) => (value - centre) / spread);
}

/** Applies an increasing function to an estimate and both ends of its interval. */
export function transformStatistic(
  { value, lower, upper, count }: Statistic,
  apply: (value: number) => number,
): Statistic {
  return { value: apply(value), lower: apply(lower), upper: apply(upper), count };
}

export function estimateClusteredShare(flags: readonly boolean[], cluster: ArrayLike<number>): Statistic {
  return clampToShare(estimateClusteredMean(flags.map(Number), cluster));
}

export function clampToShare(estimate: Statistic): Statistic {
  return transformStatistic(estimate, (share) => Math.max(0, Math.min(1, share)));
}
