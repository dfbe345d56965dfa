import { Z_95 } from "./distributions.ts";

/** Sums of shares are equal within this, whatever the order of summation. */
const WEIGHT_TOLERANCE = 1e-9;

/** A weighted median with its 95% interval. */
export interface MedianInterval {
  readonly median: number;
  readonly lower: number;
  readonly upper: number;
}

/** The weighted distribution of integer percentiles from 1 to 99. */
export class PercentileHistogram {
  readonly weights = new Float64Array(100);
  totalWeight = 0;
  private squaredWeight = 0;

  clear(): void {
    this.weights.fill(0);
    this.totalWeight = this.squaredWeight = 0;
  }

  add(percentile: number, weight: number): void {
    this.weights[percentile] += weight;
    this.totalWeight += weight;
    this.squaredWeight += weight * weight;
  }

  /**
   * The interval assumes no distribution: the share of weight below the true median has a standard error of
   * √(Σw²) / 2Σw. Where that leaves no bound, as for three students, it reaches 1 and 99.
   */
  computeMedian(): MedianInterval {
    const half = this.totalWeight / 2;
    const margin = (Z_95 * Math.sqrt(this.squaredWeight)) / 2;
    return {
      median:
        (this.findPercentile(half - WEIGHT_TOLERANCE) + this.findPercentile(half + WEIGHT_TOLERANCE)) / 2,
      lower: this.findPercentile(half - margin),
      upper: this.findPercentile(half + margin),
    };
  }

  /** The least percentile whose cumulative weight reaches `weight`. */
  private findPercentile(weight: number): number {
    let percentile = 1;
    for (let total = this.weights[1]; total < weight && percentile < 99;) total += this.weights[++percentile];
    return percentile;
  }
}
