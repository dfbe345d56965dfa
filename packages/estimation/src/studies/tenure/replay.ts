import type { Panel } from "../../panel/index.ts";
import { computeMean, sum } from "../../statistics/index.ts";
import { computeClusteredError, estimateClusteredMean, MIN_CLUSTERS } from "../common/clustered.ts";
import type { Statistic } from "../common/fields.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import { buildStatistic } from "../common/inference.ts";
import type { History, Rating } from "../common/ratings.ts";
import { findTeacherCodes, gatherTeacherValues } from "../common/staff.ts";
import { MIN_TEACHERS } from "./achievement.ts";
import { areTenured, buildEarlyRecords, detectExperienceOrigin } from "./careers.ts";
import type { Replay, ReplayedCut, TenureSettings } from "./schema.ts";

const NOVICE_YEARS = 2;
const MAX_BINS = 24;

/** Applies each cut to teachers' first years, and looks at how those teachers did in their first tenured year. */
export function replayRule(
  panel: Panel,
  histories: readonly History[],
  cuts: readonly number[],
  settings: TenureSettings,
): Replay {
  const ratings = histories.flat();
  const records = buildEarlyRecords(panel, histories, settings.window);
  const lastEarlyYear = new Map(records.map(({ unit, lastYear }) => [unit, lastYear]));
  const tenured = areTenured(
    panel,
    findTeacherCodes(panel, ratings),
    ratings.map(({ year }) => year),
    settings,
  );
  const afterTenure = ratings.filter(
    ({ unit, year }, i) => tenured[i] && year > (lastEarlyYear.get(unit) ?? Infinity),
  );
  const firstAfterTenure = new Map(afterTenure.toReversed().map((rating) => [rating.unit, rating]));
  const ranked = records
    .toSorted((a, b) => a.value - b.value)
    .flatMap(({ unit }) => firstAfterTenure.get(unit) ?? []);
  if (ranked.length < MIN_TEACHERS)
    throwInsufficientData(
      `The replay needs ${MIN_TEACHERS} teachers with results in each of their first ${settings.window} years ` +
        `and again after tenure. The data has ${ranked.length}.`,
    );

  const experience = gatherTeacherValues(panel, "experience", ratings);
  const noviceUntil = detectExperienceOrigin(panel) + NOVICE_YEARS;
  const novices = ratings.filter((_, i) => experience[i] < noviceUntil);
  const bins = Math.min(MAX_BINS, Math.ceil(Math.sqrt(ranked.length)) + 1);
  const values = Float64Array.from(ranked, ({ value }) => value).sort();
  const [min, width] = [values[0], (values[values.length - 1] - values[0]) / bins || 1];
  const countByBin = (teachers: readonly Rating[]): number[] => {
    const counts = new Array<number>(bins).fill(0);
    for (const { value } of teachers) counts[Math.min(bins - 1, Math.floor((value - min) / width))]++;
    return counts;
  };
  return {
    all: estimateMeanEffect(ranked),
    novices: estimateMeanEffect(novices),
    binEdges: Array.from({ length: bins + 1 }, (_, edge) => min + edge * width),
    allByBin: countByBin(ranked),
    cuts: cuts.flatMap((cut): ReplayedCut[] => {
      const removed = ranked.slice(0, Math.round(cut * ranked.length));
      const kept = ranked.slice(removed.length);
      if (Math.min(removed.length, kept.length) < MIN_CLUSTERS) return [];
      const estimateGain = (successors: readonly Rating[]): Statistic =>
        estimateReplacementGain(removed, successors, ranked.length);
      return [
        {
          cut,
          kept: estimateMeanEffect(kept),
          removed: estimateMeanEffect(removed),
          gain: estimateGain(kept),
          gainWithReplacement: estimateGain(novices),
          removedByBin: countByBin(removed),
        },
      ];
    }),
  };
}

function estimateMeanEffect(ratings: readonly Rating[]): Statistic {
  return estimateClusteredMean(
    ratings.map(({ value }) => value),
    ratings.map(({ unit }) => unit),
  );
}

/** Leaving the positions vacant is the same, for the mean, as filling them with teachers like those who are kept. */
function estimateReplacementGain(
  removed: readonly Rating[],
  successors: readonly Rating[],
  teachers: number,
): Statistic {
  const share = removed.length / teachers;
  const sides = [successors, removed].map((side, i) => {
    const weight = i === 0 ? share : -share;
    const centre = computeMean(side.map(({ value }) => value));
    return {
      term: weight * centre,
      influence: side.map(({ value }) => (weight * (value - centre)) / side.length),
    };
  });
  const units = [...successors, ...removed].map(({ unit }) => unit);
  const { se } = computeClusteredError(
    sides.flatMap(({ influence }) => influence),
    units,
  );
  return buildStatistic(sum(sides.map(({ term }) => term)), se, teachers);
}
