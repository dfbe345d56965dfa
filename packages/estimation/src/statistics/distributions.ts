import cdf from "@stdlib/stats-base-dists-normal-cdf";
import quantile from "@stdlib/stats-base-dists-normal-quantile";

export function computeNormalCdf(z: number): number {
  return cdf(z, 0, 1);
}

export function computeNormalQuantile(probability: number): number {
  return quantile(probability, 0, 1);
}

/** Standard errors on each side of a 95% interval. */
export const Z_95 = computeNormalQuantile(0.975);
