import { Z_95 } from "../../statistics/index.ts";
import type { LagMoment, Moments } from "./moments.ts";
import { computeDecay, computeTrueCovariance, type Components } from "./process.ts";

/** Nearer 1 than this, a transient effect is indistinguishable from a persistent one. */
const MAX_CARRY = 0.95;
/** The carry is searched on a grid, and then on finer ones around the best point. */
const CARRY_STEPS = 16;
const CARRY_PRECISION = 1e-3;

/** A way to split the variance. It gives null where the moments do not identify the parts. */
export type SplitRule = (moments: Moments) => Components | null;

/**
 * Least squares on the autocovariances, each weighted by its pairs. For a given carry the model is linear in the two
 * variances, so only the carry is searched. Without standard errors, error is what the lags leave of the variance.
 */
export const splitByMinimumDistance: SplitRule = ({ lags, error }) => {
  const isErrorKnown = !Number.isNaN(error);
  if (lags.length < (isErrorKnown ? 3 : 4)) return null;
  const [lagZero, ...later] = lags;
  const signal = isErrorKnown ? [{ ...lagZero, covariance: lagZero.covariance - error }, ...later] : later;
  const fitAt = (carry: number): { components: Components; distance: number } => {
    let fit = fitVariances(signal, carry);
    if (!isErrorKnown && fit.persistent + fit.transient > lagZero.covariance) fit = fitVariances(lags, carry);
    const { persistent, transient } = fit;
    const unexplained = Math.max(0, lagZero.covariance - persistent - transient);
    const components = { persistent, transient, carry, error: isErrorKnown ? error : unexplained };
    return { components, distance: computeSquaredDistance(signal, components) };
  };
  let best = fitAt(0);
  for (let width = MAX_CARRY; width > CARRY_PRECISION; width /= CARRY_STEPS) {
    const centre = best.components.carry;
    for (let step = -CARRY_STEPS; step <= CARRY_STEPS; step++) {
      const carry = centre + (width * step) / CARRY_STEPS;
      const candidate = carry >= 0 && carry <= MAX_CARRY ? fitAt(carry) : best;
      if (candidate.distance < best.distance) best = candidate;
    }
  }
  return best.components;
};

/** Takes the lowest correlation for the one that persists, and so tends to understate it. */
export const splitConservatively: SplitRule = (moments) =>
  splitAt(moments, (later) => later.reduce((a, b) => (b.correlation < a.correlation ? b : a)));

/** Takes the first correlation that is not significantly below the one before it, and so tends to overstate it. */
export const splitLiberally: SplitRule = (moments) =>
  splitAt(moments, (later) => {
    const computeSe = ({ correlation, pairs }: LagMoment): number =>
      (1 - correlation ** 2) / Math.sqrt(pairs);
    const hasLevelled = (moment: LagMoment, i: number): boolean =>
      i > 0 &&
      later[i - 1].correlation - moment.correlation <
        Z_95 * Math.hypot(computeSe(moment), computeSe(later[i - 1]));
    return later.find(hasLevelled) ?? later[later.length - 1];
  });

function splitAt({ lags, error }: Moments, selectLag: (later: LagMoment[]) => LagMoment): Components | null {
  const [lagZero, ...later] = lags;
  if (Number.isNaN(error) || later.length < 2) return null;
  const signal = Math.max(0, lagZero.covariance - error);
  const persistent = clamp(selectLag(later).correlation * lagZero.covariance, signal);
  const transient = signal - persistent;
  const [nearest] = later;
  const remaining = transient > 0 ? (nearest.correlation * lagZero.covariance - persistent) / transient : 0;
  return { persistent, transient, carry: Math.exp(Math.log(clamp(remaining, 1)) / nearest.lag), error };
}

/** Neither variance may be negative, so the best fit is unconstrained or has one of them at 0. */
function fitVariances(
  moments: readonly LagMoment[],
  carry: number,
): Pick<Components, "persistent" | "transient"> {
  let weights = 0;
  let decays = 0;
  let squares = 0;
  let covariances = 0;
  let products = 0;
  for (const { lag, pairs, covariance } of moments) {
    const decay = computeDecay(carry, lag);
    weights += pairs;
    decays += pairs * decay;
    squares += pairs * decay * decay;
    covariances += pairs * covariance;
    products += pairs * decay * covariance;
  }
  const transient = (weights * products - decays * covariances) / (weights * squares - decays ** 2);
  if (!(transient > 0)) return { persistent: Math.max(0, covariances / weights), transient: 0 };
  const persistent = (covariances - transient * decays) / weights;
  return persistent >= 0
    ? { persistent, transient }
    : { persistent: 0, transient: Math.max(0, products / squares) };
}

function computeSquaredDistance(moments: readonly LagMoment[], components: Components): number {
  let total = 0;
  for (const { lag, pairs, covariance } of moments)
    total += pairs * (covariance - computeTrueCovariance(components, lag)) ** 2;
  return total;
}

function clamp(value: number, max: number): number {
  return Math.max(0, Math.min(max, value));
}
