import type { Estimate, GrowthLevel, Span } from "../../results/result.ts";

const COMPLETENESS: Record<Span, number> = { year: 0, "to-date": 1, all: 2 };

export type RatedEstimate = Estimate & { readonly estimate: number; readonly level: GrowthLevel };

/**
 * Selects one rating for each unit, and returns their indexes in order of unit code: the rating over the
 * most years, the latest of those, and of a year's grades the one with the most students.
 */
export function selectRatingIndexes(estimates: readonly Estimate[]): number[] {
  const indexByUnit: (number | undefined)[] = [];
  estimates.forEach((candidate, index) => {
    if (candidate.estimate === null || candidate.level === null) return;
    const selected = indexByUnit[candidate.unit];
    if (selected === undefined || compareCompleteness(candidate, estimates[selected]) >= 0)
      indexByUnit[candidate.unit] = index;
  });
  return indexByUnit.filter((index) => index !== undefined);
}

function compareCompleteness(a: Estimate, b: Estimate): number {
  return COMPLETENESS[a.span] - COMPLETENESS[b.span] || a.lastYear - b.lastYear || a.students - b.students;
}
