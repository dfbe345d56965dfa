import { computeNormalQuantile } from "../../statistics/index.ts";
import { transformStatistic } from "../common/clustered.ts";
import type { Statistic } from "../common/fields.ts";
import {
  computeWindowVariance,
  computeLaterCovariance,
  computePersistentReliability,
  computeTotalReliability,
} from "../persistence/process.ts";
import type { Split } from "../persistence/split.ts";
import type { ExpectedGain } from "./schema.ts";

const INTEGRATION_STEPS = 200;

/** The effect of each cut on a normal population with these variance components. */
export function computeExpectedGains(
  split: Split,
  window: number,
  cuts: readonly number[],
  horizons: readonly number[],
): ExpectedGain[] {
  // The later true effect that goes with one standard deviation of the estimate.
  const slopes = horizons.map((years) =>
    split.estimate(
      (components) =>
        computeLaterCovariance(components, window, years) /
        Math.sqrt(computeWindowVariance(components, window)),
    ),
  );
  const persistent = split.estimate((components) => computePersistentReliability(components, window));
  const total = split.estimate((components) => computeTotalReliability(components, window));
  return cuts.map((cut) => ({
    method: split.method,
    window,
    cut,
    gains: horizons.map((years, i) => ({
      years,
      gain: transformStatistic(slopes[i], (slope) => slope * computeMeanAboveCut(cut)),
    })),
    wronglyRemoved: computeWronglyRemoved(cut, persistent),
    wronglyRemovedInWindow: computeWronglyRemoved(cut, total),
  }));
}

/** The mean of a standard normal variable, once its lowest `cut` is removed. */
function computeMeanAboveCut(cut: number): number {
  return Math.exp(-(computeNormalQuantile(cut) ** 2) / 2) / Math.sqrt(2 * Math.PI) / (1 - cut);
}

function computeWronglyRemoved(cut: number, reliability: Statistic): Statistic {
  const { value, lower, upper, count } = transformStatistic(
    reliability,
    (share) => 1 - computeJointTailProbability(cut, Math.sqrt(Math.min(1, share))) / cut,
  );
  return { value, lower: upper, upper: lower, count };
}

/** The chance that two correlated normal variables are both in their lowest `cut`, by Sheppard's integral. */
function computeJointTailProbability(cut: number, correlation: number): number {
  const threshold = computeNormalQuantile(cut);
  const step = Math.asin(correlation) / INTEGRATION_STEPS;
  let integral = 0;
  for (let i = 0; i < INTEGRATION_STEPS; i++)
    integral += step * Math.exp(-(threshold ** 2) / (1 + Math.sin((i + 0.5) * step)));
  return cut ** 2 + integral / (2 * Math.PI);
}
