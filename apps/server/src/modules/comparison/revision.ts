import { type ComparedEstimate, type ComparedRun, compareRuns } from "@chalkline/estimation/internal";
import type { Context } from "../../core/access/context.ts";
import type { Estimate } from "../../platform/database/prisma.ts";
import { findCounterpart, findPredecessorRunIds } from "../publication/index.ts";
import { loadSummary } from "../runs/index.ts";
import type { Revision } from "./types.ts";

const NO_CHANGE = { restatedInputs: 0, reestimatedVariances: 0, newYears: 0 };

async function findPreviousEstimate(
  context: Context,
  runId: string,
  estimate: Estimate,
): Promise<Estimate | null> {
  const { unitKey, span, year } = estimate;
  if (span !== "to-date" || year === null) return findCounterpart(context, runId, estimate);
  const earlier = (await context.scope.selectRunEstimates(runId)).where({
    unitKey,
    span,
    year: { lte: year },
  });
  return (await earlier.listRows([{ year: "desc" }], 0, 1)).at(0) ?? null;
}

/** Includes years at other schools, which a rating rests on. Only the three sums leave this file. */
async function loadAnnualEstimates(
  context: Context,
  { runId, unitKey, lastYear }: Estimate,
): Promise<ComparedRun> {
  const where = { runId, unitKey, span: "year", year: { lte: lastYear } };
  const summary = await loadSummary(context, { id: runId, kind: "model" });
  return {
    estimates: (await context.store.db.estimate.findMany({ where })) as ComparedEstimate[],
    variances: summary?.variances ?? [],
    windowYears: summary?.windowYears,
  };
}

async function buildRevision(context: Context, previous: Estimate, estimate: Estimate): Promise<Revision> {
  if (estimate.estimate === null || previous.estimate === null)
    return { previous, change: null, split: null };
  const change = estimate.estimate - previous.estimate;
  if (estimate.span !== "to-date") return { previous, change, split: null };
  const { ratings } = compareRuns(
    await loadAnnualEstimates(context, previous),
    await loadAnnualEstimates(context, estimate),
  );
  return { previous, change, split: ratings.at(0) ?? NO_CHANGE };
}

/** Null unless the estimate replaced one that the viewer may see. */
export async function findRevision(context: Context, estimate: Estimate): Promise<Revision | null> {
  for (const runId of await findPredecessorRunIds(context, estimate)) {
    const previous = await findPreviousEstimate(context, runId, estimate);
    if (previous) return buildRevision(context, previous, estimate);
  }
  return null;
}
