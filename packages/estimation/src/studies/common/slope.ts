import type { Slope } from "./fields.ts";
import { computeInterval } from "./inference.ts";

const SCATTER_BINS = 20;

/** Points whose errors may be correlated within a cluster. */
export interface ClusteredPoints {
  readonly x: ArrayLike<number>;
  readonly y: ArrayLike<number>;
  /** Small whole numbers from 0. */
  readonly cluster: ArrayLike<number>;
  readonly weight?: ArrayLike<number>;
}

export interface Line {
  readonly slope: number;
  readonly se: number;
  readonly clusters: number;
  readonly meanX: number;
  readonly meanY: number;
}

/** The weighted sums that are kept for each cluster. */
const [WEIGHT, X, Y, XX, XY, SUMS] = [0, 1, 2, 3, 4, 5];

/**
 * Weighted least squares on one predictor. The error is the jackknife's, leaving out one cluster at a time, since
 * the usual sandwich is far too small when a few clusters hold most of the predictor's variation.
 */
export function fitLine({ x, y, cluster, weight }: ClusteredPoints): Line {
  let lastCluster = 0;
  for (let i = 0; i < x.length; i++) if (cluster[i] > lastCluster) lastCluster = cluster[i];
  const sums = new Float64Array(SUMS * (lastCluster + 1));
  for (let i = 0; i < x.length; i++) {
    const w = weight ? weight[i] : 1;
    const index = SUMS * cluster[i];
    sums[index + WEIGHT] += w;
    sums[index + X] += w * x[i];
    sums[index + Y] += w * y[i];
    sums[index + XX] += w * x[i] * x[i];
    sums[index + XY] += w * x[i] * y[i];
  }
  const totals = new Float64Array(SUMS);
  for (let index = 0; index < sums.length; index++) totals[index % SUMS] += sums[index];

  const slope = computeSlope(totals);
  const others = new Float64Array(SUMS);
  let [squares, clusters] = [0, 0];
  for (let index = 0; index < sums.length; index += SUMS) {
    if (sums[index + WEIGHT] === 0) continue;
    for (let k = 0; k < SUMS; k++) others[k] = totals[k] - sums[index + k];
    squares += (computeSlope(others) - slope) ** 2;
    clusters++;
  }
  const se = Math.sqrt((squares * (clusters - 1)) / clusters);
  return { slope, se, clusters, meanX: totals[X] / totals[WEIGHT], meanY: totals[Y] / totals[WEIGHT] };
}

function computeSlope(sums: Float64Array): number {
  return (sums[WEIGHT] * sums[XY] - sums[X] * sums[Y]) / (sums[WEIGHT] * sums[XX] - sums[X] * sums[X]);
}

export function describeSlope(points: ClusteredPoints, line: Line = fitLine(points)): Slope {
  const { slope, se, clusters } = line;
  return {
    slope,
    se,
    ...computeInterval(slope, se, clusters),
    observations: points.x.length,
    clusters,
    bins: buildScatterBins(points, line),
  };
}

function buildScatterBins({ x, y, weight }: ClusteredPoints, { meanX, meanY }: Line): Slope["bins"] {
  const order = new Int32Array(x.length).map((_, i) => i).sort((a, b) => x[a] - x[b]);
  const bins = Math.min(SCATTER_BINS, x.length);
  return Array.from({ length: bins }, (_, bin) => {
    const members = order.subarray((bin * x.length) / bins, ((bin + 1) * x.length) / bins);
    let [total, sumX, sumY] = [0, 0, 0];
    for (const i of members) {
      const w = weight ? weight[i] : 1;
      total += w;
      sumX += w * x[i];
      sumY += w * y[i];
    }
    return { x: sumX / total - meanX, y: sumY / total - meanY, count: members.length };
  });
}
