import type { AddedColumnValues } from "../../results/estimate-columns.ts";
import { computeNormalQuantile, PercentileHistogram, sumBy, Z_95 } from "../../statistics/index.ts";
import { createStep, type Derivation, type FittedEffect } from "../common/model-fit.ts";
import { computeGrowth, type ScoreBlock, type ScoreGroup, sumWeights } from "../common/score-block.ts";
import type { RawEffect } from "../common/shrinkage.ts";
import type { StudentPercentiles } from "./cohort.ts";

const SINGLE_GROUP_WEIGHTS = [1];
const NORMAL_SCORES = Float64Array.from({ length: 100 }, (_, percentile) =>
  computeNormalQuantile(percentile / 100),
);

/** A block whose growth is the normal quantile of each percentile, and whose prediction is the fitted median. */
export interface PercentileBlock extends ScoreBlock {
  readonly growth: Float64Array;
  readonly percentiles: Uint8Array;
  /** The fitted standard deviation given the student's priors, in standard deviations of the test. */
  readonly spreads: Float32Array;
}

export function addPercentiles(block: ScoreBlock, results: StudentPercentiles): PercentileBlock {
  const { scale, panel } = block.sample;
  const { rows, targets } = block.scatterIndex;
  const growth = new Float64Array(rows.length);
  const percentiles = new Uint8Array(rows.length);
  const spreads = new Float32Array(rows.length);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const target = targets[i];
    const testSd = scale.getTestSd(row);
    percentiles[target] = results.percentile[row];
    growth[target] = NORMAL_SCORES[results.percentile[row]];
    spreads[target] = results.spread[row] / testSd;
    block.predicted[target] = scale.z[row] + (results.median[row] - panel.scores.score[row]) / testSd;
  }
  return { ...block, growth, percentiles, spreads };
}

/** The share-weighted mean of the group's normal quantiles, with its standard error. */
export function computeRawEffect(group: ScoreGroup): RawEffect {
  const { unit, year, grade, students, start, end } = group;
  const { share, growth } = group.block as PercentileBlock;
  const raw = computeGrowth(group);
  let [squares, squaredShares] = [0, 0];
  for (let i = start; i < end; i++) {
    squares += (share[i] * (growth[i] - raw)) ** 2;
    squaredShares += share[i] ** 2;
  }
  // Equal percentiles, as at a floor, show no spread. The error then rests on a normal quantile's variance of 1.
  const variance = squares > 1e-12 ? (students / (students - 1)) * squares : squaredShares;
  const rawSe = Math.sqrt(variance) / sumWeights(group);
  return {
    unit,
    span: "year",
    year,
    grade,
    students,
    raw,
    rawSe,
    groups: [group],
    mix: SINGLE_GROUP_WEIGHTS,
  };
}

/** Adds the median and mean of an effect's percentiles to its columns and its derivation. */
export function addPercentileValues(effect: FittedEffect, histogram: PercentileHistogram): FittedEffect {
  const { unit, span, year, grade, students, raw, rawSe, estimate, se, reliability, withheld, groups } =
    effect;
  histogram.clear();
  let [total, achievement, spread] = [0, 0, 0];
  for (const { block, start, end } of groups) {
    const { percentiles, share, outcome, spreads } = block as PercentileBlock;
    for (let i = start; i < end; i++) {
      histogram.add(percentiles[i], share[i]);
      total += share[i] * percentiles[i];
      achievement += share[i] * outcome[i];
      spread += share[i] * spreads[i];
    }
  }
  const { totalWeight } = histogram;
  const meanSgp = total / totalWeight;
  const meanSgpSe = Math.sqrt((students / (students - 1)) * sumSquares(groups, meanSgp)) / totalWeight;
  const { median, lower, upper } = histogram.computeMedian();
  const addedValues: AddedColumnValues = {
    medianSgp: median,
    medianSgpLower: lower,
    medianSgpUpper: upper,
    meanSgp,
    meanSgpSe,
    meanSgpLower: Math.max(1, meanSgp - Z_95 * meanSgpSe),
    meanSgpUpper: Math.min(99, meanSgp + Z_95 * meanSgpSe),
    meanAchievement: achievement / totalWeight,
  };
  const derive = (): Derivation => {
    const { weights, steps } = effect.derive();
    const percentileSteps = [
      createStep(
        "Median growth percentile",
        "The middle of the students' percentiles, weighted by shares.",
        median,
      ),
      createStep("Mean growth percentile", "Their mean, weighted by shares.", meanSgp),
    ];
    return { weights, steps: [...percentileSteps, ...steps] };
  };
  return {
    unit,
    span,
    year,
    grade,
    students,
    raw,
    rawSe,
    estimate,
    se,
    reliability,
    withheld,
    groups,
    ownGroups: effect.ownGroups,
    connectedSet: null,
    scoreSdsPerUnit: spread / totalWeight,
    addedValues,
    derive,
  };
}

function sumSquares(groups: readonly ScoreGroup[], mean: number): number {
  return sumBy(groups, ({ block, start, end }) => {
    const { percentiles, share } = block as PercentileBlock;
    let squares = 0;
    for (let i = start; i < end; i++) squares += (share[i] * (percentiles[i] - mean)) ** 2;
    return squares;
  });
}
