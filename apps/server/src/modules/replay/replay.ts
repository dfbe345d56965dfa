import { ENGINE_VERSION } from "@chalkline/estimation/internal";
import { describeDifference, type Difference, TOLERANCE_NOTE } from "@chalkline/ledger/internal";
import type { Actor } from "../../core/audit/actor.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import type { Store } from "../../platform/store/store.ts";
import { runWithConcurrencyLimit } from "../../platform/subprocess/concurrency-limit.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { loadVerifiedDataset } from "../datasets/index.ts";
import { loadStudySources, loadVerifiedRun, readStoredRows } from "../runs/index.ts";
import type { Recomputation, ReplayTask } from "./recompute.ts";

export interface Replay extends Pick<Recomputation, "checks"> {
  readonly matches: boolean;
  readonly exact: boolean;
  readonly message: string;
  readonly loggedDigest: string;
  readonly recomputedDigest: string;
  readonly loggedEngineVersion: string;
  readonly engineVersion: string;
  readonly largestDifference: Difference["largest"];
}

function describeRecomputation(
  { matches, difference, integrityError }: Recomputation,
  loggedVersion: string,
): string {
  if (!difference) return "Computing the run again gave the very results that are logged and stored.";
  if (matches) return `${TOLERANCE_NOTE} ${describeDifference(difference)}`;
  const cause =
    loggedVersion === ENGINE_VERSION
      ? "Computing the run again gave other results."
      : `Engine ${ENGINE_VERSION} gives other results than engine ${loggedVersion} did.`;
  return `${integrityError ?? cause} ${describeDifference(difference)}`;
}

/** Computes a run or study again from its stored inputs, and logs whether that gave the same results. */
export async function replayRun(store: Store, actor: Actor, runId: string): Promise<Replay> {
  const logged = await loadVerifiedRun(store, runId);
  const { run, finished } = logged;
  const dataset = run.datasetId === null ? null : await loadVerifiedDataset(store, run.datasetId);
  const sources = await loadStudySources(store, run);
  const recomputed = await runWithConcurrencyLimit(async () => {
    const task = {
      ...logged,
      ...(await readStoredRows(store, runId)),
      directory: store.directory,
      dataset,
      sources,
    };
    return runInSubprocess<ReplayTask, Recomputation>(new URL("./replay.worker.js", import.meta.url), task);
  });

  const { matches } = recomputed;
  const outcome = { engineVersion: ENGINE_VERSION, resultDigest: recomputed.digest, matches };
  await getAuditLog(store).record(
    actor,
    run.kind === "model"
      ? { action: "run.replayed", runId, ...outcome }
      : { action: "study.replayed", studyId: runId, ...outcome },
  );
  return {
    matches,
    exact: recomputed.difference === null,
    message: describeRecomputation(recomputed, finished.engineVersion),
    loggedDigest: finished.resultDigest,
    recomputedDigest: recomputed.digest,
    loggedEngineVersion: finished.engineVersion,
    engineVersion: ENGINE_VERSION,
    largestDifference: recomputed.difference?.largest ?? null,
    checks: recomputed.checks,
  };
}
