import * as z from "zod";
import { Random } from "../../statistics/index.ts";
import { createCountField, plainInterval, statistic, type Statistic } from "../common/fields.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import type { History } from "../common/ratings.ts";
import { Autocovariances, type Moments } from "./moments.ts";
import {
  computeWindowVariance,
  computePersistentReliability,
  computeTotalReliability,
  type Components,
} from "./process.ts";
import { splitConservatively, splitLiberally, splitByMinimumDistance } from "./rules.ts";

const RULES = {
  "minimum-distance": splitByMinimumDistance,
  conservative: splitConservatively,
  liberal: splitLiberally,
};

export const SPLIT_METHODS = ["minimum-distance", "conservative", "liberal"] as const;

export const splitMethod = z
  .enum(SPLIT_METHODS)
  .meta({ id: "VarianceSplitMethod", description: "How the persistent variance is found." });

export const splitSettings = {
  seed: z.int32().default(1).describe("Seeds the resampling behind the intervals of the variance split."),
  resamples: z.int().min(100).max(5000).default(400).describe("Resamples of units behind those intervals."),
  fewestPairs: z
    .int()
    .min(3)
    .default(20)
    .describe("Pairs of years that a lag needs to enter the variance split."),
};

export const varianceSplit = z
  .strictObject({
    method: splitMethod,
    persistent: z.number().describe("Variance of the part of an effect that never changes."),
    transient: z.number().describe("Variance of the part that fades."),
    carry: z.number().describe("The share of that part which remains a year later."),
    error: z.number().describe("Variance of sampling error."),
    persistentInterval: plainInterval.describe("For the persistent variance."),
    transientInterval: plainInterval.describe("For the transient variance."),
    carryInterval: plainInterval.describe("For the carry."),
    errorInterval: plainInterval.describe("For the error variance."),
    errorMeasured: z
      .boolean()
      .describe("Whether error comes from standard errors, or only from the lags' shape."),
    units: createCountField("Units behind the split."),
    windows: z
      .array(
        z
          .strictObject({
            window: z.int().describe("Successive years that are averaged."),
            variance: statistic.describe("The variance of that average."),
            totalReliability: statistic.describe("The share of it that is true performance in those years."),
            persistentReliability: statistic.describe("The share of it that persists."),
          })
          .meta({ id: "WindowReliability", description: "How reliable an average of several years is." }),
      )
      .describe("For each length of average."),
  })
  .meta({
    id: "VarianceSplit",
    description: "Annual results split into persistent, transient and error parts.",
  });

export type VarianceSplit = z.output<typeof varianceSplit>;

type SplitSettings = z.output<z.ZodObject<typeof splitSettings>>;

/** The observed autocovariances of some units, with those of resamples of them. */
export interface Persistence {
  readonly units: number;
  readonly fewestPairs: number;
  readonly observed: Moments;
  readonly resamples: readonly Moments[];
}

export function measurePersistence(histories: readonly History[], settings: SplitSettings): Persistence {
  const { seed, fewestPairs } = settings;
  const autocovariances = new Autocovariances(histories, fewestPairs);
  const random = new Random(seed);
  const resamples = Array.from({ length: settings.resamples }, () => autocovariances.resample(random));
  return { units: histories.length, fewestPairs, observed: autocovariances.observed, resamples };
}

/** One rule's components, which can put a bootstrap interval on any function of them. */
export class Split {
  readonly method: VarianceSplit["method"];
  readonly components: Components;
  private readonly persistence: Persistence;
  private readonly resampled: Components[];

  constructor(persistence: Persistence, method: VarianceSplit["method"]) {
    const rule = RULES[method];
    this.method = method;
    this.persistence = persistence;
    this.components =
      rule(persistence.observed) ?? throwInsufficientData(describeNotIdentified(persistence, method));
    this.resampled = persistence.resamples.map(rule).filter((components) => components !== null);
  }

  estimate(getValue: (components: Components) => number): Statistic {
    const value = getValue(this.components);
    const draws = Float64Array.from([value, ...this.resampled.map(getValue)].filter(Number.isFinite)).sort();
    const tail = Math.floor(0.025 * draws.length);
    const [lower, upper] = [Math.min(value, draws[tail]), Math.max(value, draws[draws.length - 1 - tail])];
    return { value, lower, upper, count: this.persistence.units };
  }

  describe(windows: readonly number[]): VarianceSplit {
    const computePartInterval = (part: keyof Components): VarianceSplit["carryInterval"] => {
      const { lower, upper } = this.estimate((components) => components[part]);
      return { lower, upper };
    };
    return {
      method: this.method,
      ...this.components,
      persistentInterval: computePartInterval("persistent"),
      transientInterval: computePartInterval("transient"),
      carryInterval: computePartInterval("carry"),
      errorInterval: computePartInterval("error"),
      errorMeasured: !Number.isNaN(this.persistence.observed.error),
      units: this.persistence.units,
      windows: windows.map((window) => ({
        window,
        variance: this.estimate((components) => computeWindowVariance(components, window)),
        totalReliability: this.estimate((components) => computeTotalReliability(components, window)),
        persistentReliability: this.estimate((components) =>
          computePersistentReliability(components, window),
        ),
      })),
    };
  }
}

function describeNotIdentified(
  { observed, fewestPairs }: Persistence,
  method: VarianceSplit["method"],
): string {
  const hasErrors = !Number.isNaN(observed.error);
  if (!hasErrors && method !== "minimum-distance")
    return `The ${method} rule needs standard errors (a column se).`;
  return (
    `The ${method} split needs ${hasErrors ? "three years" : "four years (three with standard errors)"} of results ` +
    `that vary, with at least ${fewestPairs} pairs at each lag. Lags with so many: ${Math.max(0, observed.lags.length - 1)}.`
  );
}
