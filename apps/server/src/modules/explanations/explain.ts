import { ChalklineError, ENGINE_VERSION, type Span } from "@chalkline/estimation/internal";
import { TOLERANCE } from "@chalkline/ledger/internal";
import type { Context } from "../../core/access/context.ts";
import { createResultCache } from "../../platform/cache/result-cache.ts";
import type { Dataset, Estimate } from "../../platform/database/prisma.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { loadDataset, requireStudentRows } from "../datasets/index.ts";
import { getExplanationFileName, loadOutcome, readRunSettings } from "../runs/index.ts";
import type {
  ExplanationQuery,
  ExplanationReplies,
  ExplanationSummary,
  NamedExplanation,
  RunToFit,
} from "./messages.ts";
import { getExplanationWorkers } from "./worker-cache.ts";

/** Concurrent requests wait for one refit. */
const refitOnce = createResultCache<{ fileName: string }>(16);

export async function loadRunDataset(context: Context, runId: string): Promise<Dataset> {
  const { datasetId } = await context.scope.getRun(runId);
  return (await loadDataset(context, datasetId ?? "")) ?? context.scope.throwNotFound("dataset");
}

/** The name of the run's explanation file. A run that has none, such as one of version 0.1.0, is refitted once. */
async function ensureExplanationFile(context: Context, runId: string, dataset: Dataset): Promise<string> {
  const { columns, directory } = context.store;
  const runVersion = (await loadOutcome(context, runId))?.engineVersion ?? ENGINE_VERSION;
  const originalName = getExplanationFileName(runId, runVersion);
  if (await columns.has(dataset.keyId, originalName)) return originalName;

  const fileName = getExplanationFileName(runId, ENGINE_VERSION);
  if (await columns.has(dataset.keyId, fileName)) return fileName;
  const run = await context.scope.getRun(runId);
  const task: RunToFit = { directory, dataset, runId, model: run.name, settings: readRunSettings(run) };
  await refitOnce(context.store, fileName, async () => {
    await runInSubprocess(new URL("./refit.worker.js", import.meta.url), task);
    return { fileName };
  });
  return fileName;
}

function loadRunToExplain(context: Context, runId: string): Promise<{ dataset: Dataset; fileName: string }> {
  return context.memoize(`run to explain ${runId}`, async () => {
    const dataset = await loadRunDataset(context, runId);
    await requireStudentRows(context.store.db, dataset.id);
    return { dataset, fileName: await ensureExplanationFile(context, runId, dataset) };
  });
}

/** Sends `query` about an estimate that is in scope to its dataset's subprocess, once for each request. */
export function queryExplanation<Query extends ExplanationQuery>(
  context: Context,
  { runId, unit, span, year, grade }: Estimate,
  query: Query,
): Promise<ExplanationReplies[Query["kind"]]> {
  const { store, viewer } = context;
  const key = { unit, span: span as Span, year, grade };
  return context.memoize(JSON.stringify(["explanation", runId, key, query]), async () => {
    const { dataset, fileName } = await loadRunToExplain(context, runId);
    const task = { fileName, key, viewer, pseudonymKey: store.keys.pseudonym, query };
    const reply = await getExplanationWorkers(store).explain(dataset, task);
    return reply as ExplanationReplies[Query["kind"]];
  });
}

/** The whole derivation of an estimate that is in scope. Its students have yet to be scoped. */
export async function deriveEstimate(context: Context, estimate: Estimate): Promise<NamedExplanation> {
  await loadExplanationSummary(context, estimate);
  return queryExplanation(context, estimate, { kind: "whole" });
}

/** Throws unless the students' contributions add up to the stored estimate. */
export async function loadExplanationSummary(
  context: Context,
  estimate: Estimate,
): Promise<ExplanationSummary> {
  const { runId } = estimate;
  const summary = await queryExplanation(context, estimate, { kind: "summary" });
  if (Math.abs(summary.totalContribution - (estimate.estimate ?? 0)) <= TOLERANCE) return summary;
  const version = (await loadOutcome(context, runId))?.engineVersion;
  throw new ChalklineError(
    "VERIFICATION_FAILED",
    version === ENGINE_VERSION
      ? "The stored estimate is not what its data gives. Ask a reviewer to verify the store."
      : `Engine ${version} made this estimate, and engine ${ENGINE_VERSION} does not reproduce it.`,
  );
}
