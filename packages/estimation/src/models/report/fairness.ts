import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import type { Panel } from "../../panel/index.ts";
import { assignQuantileGroups, sum } from "../../statistics/index.ts";
import type { FittedEffect } from "../common/model-fit.ts";
import type { ScoreGroup } from "../common/score-block.ts";
import { GROWTH_LEVELS, type Estimate } from "../../results/result.ts";
import type { FairnessCheck, FairnessComparison, FairnessMean } from "../../results/fairness.ts";
import { createPovertyLookup } from "./poverty.ts";
import { selectRatingIndexes, type RatedEstimate } from "./ratings.ts";

const MIN_UNITS = 10;

/** Student means are rounded to this many steps per unit, so that summation order cannot break a tie. */
const ROUNDING_STEPS = 2 ** 30;

interface RankedUnit {
  readonly rating: RatedEstimate;
  readonly studentMean: number;
}

type StudentMeans = Record<"poverty" | "intake", number>;

/** Compares units' ratings by fifth of poverty and of intake. `effects[i]` must belong to `estimates[i]`. */
export function checkFairness(
  panel: Panel,
  effects: readonly FittedEffect[],
  estimates: readonly Estimate[],
): FairnessCheck {
  const getPoverty = createPovertyLookup(panel) ?? (() => NaN);
  const rated = selectRatingIndexes(estimates).map((index) => ({
    rating: estimates[index] as RatedEstimate,
    means: computeStudentMeans(effects[index].groups, getPoverty),
  }));
  const compareBy = (dimension: keyof StudentMeans): FairnessComparison | null =>
    compareFifths(
      rated
        .map(({ rating, means }) => ({ rating, studentMean: means[dimension] }))
        .filter(({ studentMean }) => !Number.isNaN(studentMean)),
    );
  return { units: rated.length, poverty: compareBy("poverty"), intake: compareBy("intake") };
}

/** Means over the groups' scores, weighted by shares. `poverty` is NaN if no student's is known. */
function computeStudentMeans(
  groups: readonly ScoreGroup[],
  getPoverty: (row: number) => number,
): StudentMeans {
  let priorTotal = 0;
  let priorWeight = 0;
  let povertyTotal = 0;
  let povertyWeight = 0;
  for (const { block, start, end } of groups) {
    const { share, prior, row } = block;
    for (let i = start; i < end; i++) {
      priorTotal += share[i] * prior[i];
      priorWeight += share[i];
      const poverty = getPoverty(row[i]);
      if (Number.isNaN(poverty)) continue;
      povertyTotal += share[i] * poverty;
      povertyWeight += share[i];
    }
  }
  const round = (value: number): number => Math.round(value * ROUNDING_STEPS) / ROUNDING_STEPS;
  return { poverty: round(povertyTotal / povertyWeight), intake: round(priorTotal / priorWeight) };
}

function compareFifths(units: readonly RankedUnit[]): FairnessComparison | null {
  const fifthIndexes = assignQuantileGroups(
    units.map(({ studentMean }) => studentMean),
    5,
  );
  const fifths = [...Map.groupBy(units, (_, index) => fifthIndexes[index] + 1)].sort(([a], [b]) => a - b);
  if (units.length < MIN_UNITS || fifths.length < 2) return null;
  return {
    fifths: fifths.map(([fifth, members]) => ({
      fifth,
      units: members.length,
      studentMean: sumSorted(members.map(({ studentMean }) => studentMean)) / members.length,
      meanEstimate: computeContrast([{ sign: 1, members }]),
      levels: GROWTH_LEVELS.map((level) => ({
        level,
        share: members.filter(({ rating }) => rating.level === level).length / members.length,
      })),
    })),
    gap: computeContrast([
      { sign: 1, members: fifths[fifths.length - 1][1] },
      { sign: -1, members: fifths[0][1] },
    ]),
  };
}

/** The signed sum of the terms' mean estimates, with Student's interval on a school-clustered error. */
function computeContrast(terms: readonly { sign: number; members: readonly RankedUnit[] }[]): FairnessMean {
  let value = 0;
  const influences = terms.flatMap(({ sign, members }) => {
    const mean = sumSorted(members.map(({ rating }) => rating.estimate)) / members.length;
    value += sign * mean;
    return members.map(({ rating }) => ({
      cluster: rating.schools.length === 1 ? rating.schools[0] : rating.schools.join(),
      influence: (sign * (rating.estimate - mean)) / members.length,
    }));
  });
  const clusters = [...Map.groupBy(influences, ({ cluster }) => cluster).values()];
  const degreesOfFreedom = clusters.length - terms.length;
  if (degreesOfFreedom < 1) return { value, lower: null, upper: null };
  const squares = clusters.map((cluster) => sumSorted(cluster.map(({ influence }) => influence)) ** 2);
  const se = Math.sqrt((sumSorted(squares) * clusters.length) / degreesOfFreedom);
  const margin = tQuantile(0.975, degreesOfFreedom) * se;
  return { value, lower: value - margin, upper: value + margin };
}

/** The sum does not depend on the order of `values`, and so not on the units' ids. */
function sumSorted(values: readonly number[]): number {
  return sum(new Float64Array(values).sort());
}
