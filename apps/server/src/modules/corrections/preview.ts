import { ChalklineError } from "@chalkline/estimation/internal";
import { readEstimatePages } from "../../core/access/estimate-pages.ts";
import type { Context } from "../../core/access/context.ts";
import { listAmendments, loadPublishedRuns } from "../../core/access/published-runs.ts";
import { createResultCache } from "../../platform/cache/result-cache.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { loadSummary } from "../runs/index.ts";
import { type AmendmentScope, planCorrections } from "./plan.ts";
import type { PreviewOutput, PreviewTask, StoredLayer } from "./preview.worker.ts";
import type { CorrectionPreview } from "./types.ts";

const getCachedPreview = createResultCache<PreviewOutput>(4);

async function loadLayers(context: Context, runId: string): Promise<StoredLayer[]> {
  const amendments = listAmendments(await loadPublishedRuns(context.store), runId);
  const layers: StoredLayer[] = [];
  for (const { runId: id, unitKeys } of [{ runId, unitKeys: null }, ...amendments]) {
    const { variances = [], windowYears = null } = (await loadSummary(context, { id, kind: "model" })) ?? {};
    layers.push({
      unitKeys,
      variances,
      windowYears,
      estimatePages: await readEstimatePages(context.store, id),
    });
  }
  return layers;
}

/** Compares what schools see now of one run with what they would see after the corrections. Nothing is stored. */
export async function previewCorrections(
  context: Context,
  ids: readonly string[],
  { runId, scope }: { readonly runId: string | null; readonly scope: AmendmentScope },
): Promise<CorrectionPreview> {
  const { store } = context;
  const plan = await planCorrections(store, ids, scope);
  const { base, runs, target } = plan;
  const run = runId === null ? runs[0] : runs.find(({ id }) => id === runId);
  if (!run) throw new ChalklineError("INVALID_INPUT", `Accepting would not repeat run ${runId}.`);
  const cacheKey = JSON.stringify([target, run.id, scope, ids]);
  const { compared, affectedRuns, presentValues } = await getCachedPreview(store, cacheKey, async () => {
    const layers = await loadLayers(context, run.id);
    const task = { ...plan, run, layers, directory: store.directory, pseudonymKey: store.keys.pseudonym };
    return runInSubprocess<PreviewTask, PreviewOutput>(new URL("./preview.worker.js", import.meta.url), task);
  });
  for (const id of ids) context.reads.recordCorrection(id);
  return {
    dataset: base,
    runs: runs.filter(({ id }) => id === run.id || affectedRuns.some((affected) => affected.runId === id)),
    run,
    amends: target.isPublished,
    presentValues,
    differences: { ...compared, beforeRunId: null, afterRunId: null },
  };
}
