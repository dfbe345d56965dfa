import { computeMean } from "../../statistics/index.ts";
import { estimateClusteredCorrelation, MIN_CLUSTERS } from "../common/clustered.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import type { History } from "../common/ratings.ts";
import type { LagCorrelation } from "./schema.ts";

export interface Pair {
  readonly unit: number;
  readonly lag: number;
  readonly earlier: number;
  readonly later: number;
}

/** Each mean of `window` successive years in `first`, beside each of the unit's results in `second` from its last year on. */
export function groupPairsByLag(
  first: readonly History[],
  second: readonly History[],
  window: number,
): Map<number, Pair[]> {
  const laterByUnit = new Map(second.map((history) => [history[0].unit, history]));
  const pairs: Pair[] = [];
  for (const history of first)
    for (let last = window - 1; last < history.length; last++) {
      const { unit, year } = history[last];
      const averaged = history.slice(last - window + 1, last + 1);
      if (averaged[0].year !== year - window + 1) continue;
      const earlier = computeMean(averaged.map(({ value }) => value));
      for (const later of laterByUnit.get(unit) ?? [])
        if (later.year >= year) pairs.push({ unit, lag: later.year - year, earlier, later: later.value });
    }
  return Map.groupBy(pairs, ({ lag }) => lag);
}

/** Every lag that has enough pairs. Lag 0 counts only between subjects. */
export function computeLagCorrelations(
  first: readonly History[],
  second: readonly History[],
  window: number,
): LagCorrelation[] {
  const { subject } = second[0][0];
  const correlations = [...groupPairsByLag(first, second, window)]
    .filter(([lag, pairs]) => (lag > 0 || first !== second) && canCorrelate(pairs))
    .sort(([a], [b]) => a - b)
    .map(([lag, pairs]) => {
      const [earlier, later, units] = (["earlier", "later", "unit"] as const).map((key) =>
        pairs.map((pair) => pair[key]),
      );
      const { value, lower, upper, count } = estimateClusteredCorrelation(earlier, later, units);
      return { subject, window, lag, r: value, lower, upper, pairs: count, fitted: null };
    });
  if (correlations.length === 0)
    throwInsufficientData(
      `Too few units have a ${window}-year result that can be paired with a later ${subject} result.`,
    );
  return correlations;
}

function canCorrelate(pairs: readonly Pair[]): boolean {
  const hasVariation = (key: "earlier" | "later"): boolean =>
    pairs.some((pair) => pair[key] !== pairs[0][key]);
  return (
    new Set(pairs.map(({ unit }) => unit)).size > MIN_CLUSTERS &&
    hasVariation("earlier") &&
    hasVariation("later")
  );
}
