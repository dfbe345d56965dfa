import type { Context } from "../../core/access/context.ts";
import { getPublicationState } from "../../core/access/publication-state.ts";
import { findRecordRunId, listAmendments, type PublishedRun } from "../../core/access/published-runs.ts";
import type { Estimate } from "../../platform/database/prisma.ts";
import type { Publication, PublicationCheck } from "./types.ts";

type EstimateKey = Pick<Estimate, "runId" | "unitKey" | "span" | "year" | "grade">;

async function fetchPublications(
  runIds: readonly string[],
  { store, scope }: Context,
): Promise<Publication[]> {
  const where = { runId: { in: [...runIds] } };
  // States sort in the order that a run goes through them.
  const events = await store.db.publicationEvent.findMany({ where, orderBy: { state: "asc" } });
  // A draft release that the request previews has no events, and is viewed as published.
  const viewed = await scope.listPublishedRuns();
  return runIds.map((id) => {
    const history = events.filter(({ runId }) => runId === id);
    return {
      state:
        history.length > 0
          ? getPublicationState(history)
          : (viewed.find(({ runId }) => runId === id)?.state ?? "draft"),
      history,
      checks: (history.at(0)?.checks ?? []) as unknown as PublicationCheck[],
      supersededById: history.find(({ state }) => state === "superseded")?.supersededById ?? null,
    };
  });
}

export function loadPublication(context: Context, runId: string): Promise<Publication> {
  return context.getLoader(fetchPublications).load(runId);
}

/** The same unit's estimate for the same years in another run, if that has one and the viewer may see it. */
export async function findCounterpart(
  { scope }: Context,
  runId: string,
  { unitKey, span, year, grade }: EstimateKey,
): Promise<Estimate | null> {
  const [counterpart] = await (
    await scope.selectRunEstimates(runId)
  )
    .where({ unitKey, span, year, grade })
    .listRows();
  return counterpart ?? null;
}

/** The run that `runId` is or amends, then those of its amendments that are `runId` or cover `unitKey`. */
function listUnitLayers(published: readonly PublishedRun[], { runId, unitKey }: EstimateKey): string[] {
  const amendedId = published.find((run) => run.runId === runId)?.amendsRunId ?? runId;
  const amendments = listAmendments(published, amendedId).filter(
    (run) => run.runId === runId || (run.unitKeys?.includes(unitKey) ?? true),
  );
  return [amendedId, ...amendments.map((run) => run.runId)];
}

/** The run that took over the unit: its latest amendment, the superseding run, or a correction's draft. */
export async function findSuccessorRunId(context: Context, estimate: EstimateKey): Promise<string | null> {
  const { runId, unitKey } = estimate;
  const published = await context.scope.listPublishedRuns();
  const layers = listUnitLayers(published, estimate);
  const latestId = layers[layers.length - 1];
  if (latestId !== runId) return latestId;
  const { supersededById } = await loadPublication(context, layers[0]);
  if (supersededById !== null) return findRecordRunId(published, supersededById, unitKey);
  const where = { oldRunIds: { has: runId } };
  const decision = await context.store.db.correctionDecision.findFirst({ where, orderBy: { time: "desc" } });
  const draftId = decision?.newRunIds[decision.oldRunIds.indexOf(runId)] ?? null;
  return published.some((run) => run.runId === draftId && run.amendsRunId !== null) ? null : draftId;
}

/** The last of an estimate and its successors that schools can see. Null if that run has none for the unit. */
export async function findCurrentEstimate(context: Context, estimate: EstimateKey): Promise<Estimate | null> {
  const published = await context.scope.listPublishedRuns();
  let currentId: string | null = null;
  for (
    let runId: string | null = estimate.runId;
    runId !== null;
    runId = await findSuccessorRunId(context, { ...estimate, runId })
  ) {
    if (published.some((run) => run.runId === runId && run.state !== "withdrawn")) currentId = runId;
  }
  return currentId === null ? null : findCounterpart(context, currentId, estimate);
}

/** The runs that held the unit's result before this estimate's run did. */
export async function findPredecessorRunIds(context: Context, estimate: EstimateKey): Promise<string[]> {
  const { runId, unitKey } = estimate;
  const { db } = context.store;
  const published = await context.scope.listPublishedRuns();
  const layers = listUnitLayers(published, estimate);
  const layerIndex = layers.indexOf(runId);
  if (layerIndex > 0) return [layers[layerIndex - 1]];
  const runIds = await context.memoize(`predecessors ${runId}`, async () => {
    const superseded = await db.publicationEvent.findMany({
      where: { supersededById: runId },
      orderBy: { runId: "asc" },
    });
    const decision = await db.correctionDecision.findFirst({ where: { newRunIds: { has: runId } } });
    const corrected = decision ? [decision.oldRunIds[decision.newRunIds.indexOf(runId)]] : [];
    return [...new Set([...superseded.map((event) => event.runId), ...corrected])];
  });
  return runIds.map((id) => findRecordRunId(published, id, unitKey));
}
