import { assignQuantileGroups } from "../../statistics/index.ts";
import { estimateClusteredShare, estimateProportion } from "../common/clustered.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import type { History, Rating } from "../common/ratings.ts";
import type { Pair } from "./correlations.ts";
import type { TransitionTable } from "./schema.ts";

const QUINTILES = [1, 2, 3, 4, 5];

/** Replaces each result by its quintile among that year's. Ties share a quintile. */
export function toQuintiles(histories: readonly History[]): History[] {
  const quintileByRating = new Map<Rating, number>();
  for (const rows of Map.groupBy(histories.flat(), ({ year }) => year).values())
    assignQuantileGroups(
      rows.map(({ value }) => value),
      QUINTILES.length,
    ).forEach((group, i) => quintileByRating.set(rows[i], QUINTILES[group]));
  return histories.map((history) =>
    history.map((rating) => ({ ...rating, value: quintileByRating.get(rating) ?? NaN })),
  );
}

export function buildTransitionTable(
  pairs: readonly Pair[] = [],
  subject: string,
  lag: number,
): TransitionTable {
  if (pairs.length < QUINTILES.length)
    throwInsufficientData(`Too few units have a ${subject} result at lag ${lag} for quintiles.`);
  const cells = QUINTILES.flatMap((from) => {
    const started = pairs.filter(({ earlier }) => earlier === from);
    if (started.length === 0) return [];
    return QUINTILES.map((to) => {
      const units = started.filter(({ later }) => later === to).length;
      return { from, to, units, share: estimateProportion(units, started.length) };
    });
  });
  const unchanged = estimateClusteredShare(
    pairs.map(({ earlier, later }) => earlier === later),
    pairs.map(({ unit }) => unit),
  );
  return { subject, lag, unchanged, cells };
}
