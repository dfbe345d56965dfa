import type { Estimate, Report, Span } from "../types.ts";

export function filterByRun<Item extends { runId: string }>(
  estimates: readonly Item[],
  report: Report,
): Item[] {
  return estimates.filter(({ runId }) => runId === report.id);
}

/** The rows that say why a unit has no estimate in `span`. A unit with no row in it has one for the year. */
export function selectUnratedEstimates<Item extends Pick<Estimate, "span" | "unitId" | "estimate">>(
  estimates: readonly Item[],
  span: Span,
): Item[] {
  const unitIdsInSpan = new Set(estimates.filter((row) => row.span === span).map(({ unitId }) => unitId));
  return estimates.filter(
    (row) => row.estimate === null && (row.span === span || !unitIdsInSpan.has(row.unitId)),
  );
}
