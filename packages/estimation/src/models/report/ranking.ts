import {
  computeMean,
  computeNormalCdf,
  computeFractionalRank,
  sumBy,
  computeVariance,
  Z_95,
} from "../../statistics/index.ts";
import type { Estimate } from "../../results/result.ts";

export type Rank = Pick<Estimate, "percentile" | "percentileLower" | "percentileUpper">;

interface EstimateWithSe {
  readonly estimate: number;
  readonly se: number;
}

/** Percentile ranks, from 1 to 100, among estimates that are compared with each other. */
export class Ranking {
  private readonly sorted: Float64Array;
  private readonly centre: number;
  private readonly spread: number;

  constructor(compared: readonly EstimateWithSe[]) {
    this.sorted = new Float64Array(compared.map(({ estimate }) => estimate)).sort();
    this.centre = computeMean(this.sorted);
    this.spread = Math.sqrt(
      computeVariance(this.sorted) + sumBy(compared, ({ se }) => se * se) / compared.length,
    );
  }

  /** The interval is for the rank among true effects, which spread more widely than shrunken estimates do. */
  rank({ estimate, se }: EstimateWithSe): Rank {
    const percentile = toPercentile(computeFractionalRank(this.sorted, estimate));
    return {
      percentile,
      percentileLower: Math.min(percentile, this.computeTrueRank(estimate - Z_95 * se)),
      percentileUpper: Math.max(percentile, this.computeTrueRank(estimate + Z_95 * se)),
    };
  }

  private computeTrueRank(effect: number): number {
    return toPercentile(computeNormalCdf((effect - this.centre) / this.spread));
  }
}

function toPercentile(share: number): number {
  return Math.min(100, Math.floor(100 * share) + 1);
}
