import { sum } from "../../statistics/index.ts";
import type { ArithmeticStep } from "../../results/explanation.ts";
import { createStep, type FittedEffect } from "./model-fit.ts";
import { NO_SIGNAL, snapToZero } from "./shrinkage.ts";

/** The posterior of one effect from independent observations, under a normal prior with mean 0. */
export interface Pooled {
  /** Weighted by precision, and not shrunk. */
  readonly mean: number;
  readonly precisions: readonly number[];
  readonly reliability: number;
  readonly estimate: number;
  readonly se: number;
}

export function poolObservations<Observation>(
  observations: readonly Observation[],
  getValue: (observation: Observation) => number,
  getErrorVariance: (observation: Observation) => number,
  signal: number,
): Pooled {
  const precisions = new Array<number>(observations.length);
  let precision = 0;
  let total = 0;
  for (let i = 0; i < observations.length; i++) {
    // Scores without any noise would otherwise have infinite precision.
    precisions[i] = 1 / Math.max(getErrorVariance(observations[i]), Number.EPSILON);
    precision += precisions[i];
    total += precisions[i] * getValue(observations[i]);
  }
  const mean = total / precision;
  const reliability = precision / (precision + 1 / signal);
  return {
    mean,
    precisions,
    reliability,
    estimate: reliability * mean,
    se: Math.sqrt(1 / (precision + 1 / signal)),
  };
}

/** Each observation's weight in the estimate. They add up to the reliability. */
export function computePooledWeights({ precisions, reliability }: Pooled): number[] {
  const precision = sum(precisions);
  return precisions.map((item) => (reliability * item) / precision);
}

export function buildPoolingSteps(
  { mean, precisions, reliability, estimate }: Pooled,
  observations: string,
): ArithmeticStep[] {
  return [
    createStep(
      "Precision",
      `The sum of the ${observations}' precisions, each 1 over its error variance.`,
      sum(precisions),
    ),
    createStep("Unshrunk effect", `The mean of the ${observations}' growth, weighted by precision.`, mean),
    createStep(
      "Reliability",
      "Precision over precision plus 1 over the variance of true effects.",
      reliability,
    ),
    createStep("Estimate", "Reliability times the unshrunk effect.", estimate),
  ];
}

/** The reported values of a pooled effect. They are withheld if the variance of true effects is 0. */
export function getPooledValues({
  estimate,
  se,
  reliability,
}: Pooled): Pick<FittedEffect, "estimate" | "se" | "reliability" | "withheld"> {
  if (snapToZero(se * se) > 0) return { estimate, se, reliability, withheld: null };
  return { estimate: null, se: null, reliability: null, withheld: NO_SIGNAL };
}
