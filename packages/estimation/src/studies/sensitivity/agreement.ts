import { selectRatingIndexes, type RatedEstimate } from "../../models/report/ratings.ts";
import { GROWTH_LEVELS, type ModelResult } from "../../results/result.ts";
import { computeFractionalRanks } from "../../statistics/index.ts";
import { estimateClusteredCorrelation, MIN_CLUSTERS, estimateProportion } from "../common/clustered.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import { downsampleForPlot } from "../common/downsample.ts";
import type { DependentUnit, RunPair } from "./schema.ts";

/** One rating for each unit, by its code. */
export type Ratings = ReadonlyMap<number, RatedEstimate>;

/** Each unit's most complete rating, or with `year` its annual result in that year. */
export function chooseRatings({ estimates }: ModelResult, year: number | null): Ratings {
  const candidates = estimates.filter((row) => year === null || (row.span === "year" && row.year === year));
  const rated = selectRatingIndexes(candidates).map((index) => candidates[index] as RatedEstimate);
  return new Map(rated.map((row) => [row.unit, row]));
}

export function comparePair(runs: readonly Ratings[], first: number, second: number): RunPair {
  const both = [...runs[first].values()].flatMap((a) => {
    const b = runs[second].get(a.unit);
    return b ? { a, b } : [];
  });
  if (both.length <= MIN_CLUSTERS)
    throwInsufficientData(`Runs ${first + 1} and ${second + 1} rate too few of the same units.`);
  const [x, y, units] = [
    both.map(({ a }) => a.estimate),
    both.map(({ b }) => b.estimate),
    both.map(({ a }) => a.unit),
  ];
  return {
    first: first + 1,
    second: second + 1,
    rankCorrelation: estimateClusteredCorrelation(
      [...computeFractionalRanks(x)],
      [...computeFractionalRanks(y)],
      units,
    ),
    correlation: estimateClusteredCorrelation(x, y, units),
    levelChanged: estimateProportion(both.filter(({ a, b }) => a.level !== b.level).length, both.length),
    levels: GROWTH_LEVELS.flatMap((from) =>
      GROWTH_LEVELS.map((to) => ({
        first: from,
        second: to,
        units: both.filter(({ a, b }) => a.level === from && b.level === to).length,
      })),
    ),
    points: downsampleForPlot(both).map(({ a, b }) => ({ first: a.estimate, second: b.estimate })),
  };
}

/** Every unit that several runs rate, from the one whose level and rank move most. */
export function computeSpreadByUnit(runs: readonly Ratings[]): DependentUnit[] {
  const rows = runs.flatMap((ratings, run) =>
    Array.from(ratings.values(), (row) => ({ ...row, run: run + 1 })),
  );
  const computeRange = (values: number[]): number => Math.max(...values) - Math.min(...values);
  const computeRankRange = ({ ratings }: DependentUnit): number =>
    computeRange(ratings.map(({ percentile }) => percentile ?? 0));
  return [...Map.groupBy(rows, ({ unit }) => unit).values()]
    .filter((ratings) => ratings.length > 1)
    .map((ratings) => ({
      unitId: ratings[0].unitId,
      levelSteps: computeRange(ratings.map(({ level }) => GROWTH_LEVELS.indexOf(level))),
      ratings: ratings.map(({ run, estimate, percentile, level }) => ({ run, estimate, percentile, level })),
    }))
    .sort((a, b) => b.levelSteps - a.levelSteps || computeRankRange(b) - computeRankRange(a));
}
