import fCdf from "@stdlib/stats-base-dists-f-cdf";
import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import type { FTest, Statistic } from "./fields.ts";

/** Student's 95% interval, for an error that was estimated from `clusterCount` independent clusters. */
export function computeInterval(
  value: number,
  se: number,
  clusterCount: number,
): { lower: number; upper: number } {
  const margin = computeCriticalT(0.05, clusterCount - 1) * se;
  return { lower: value - margin, upper: value + margin };
}

/** The two-sided critical value of Student's t at a level of significance. */
export function computeCriticalT(level: number, degreesOfFreedom: number): number {
  return tQuantile(1 - level / 2, degreesOfFreedom);
}

export function buildStatistic(value: number, se: number, count: number, clusterCount = count): Statistic {
  return { value, ...computeInterval(value, se, clusterCount), count };
}

export function testF(f: number, numeratorDf: number, denominatorDf: number): FTest {
  return { f, numeratorDf, denominatorDf, p: 1 - fCdf(f, numeratorDf, denominatorDf) };
}
