import { ENGINE_VERSION, findModel, getFitGroup } from "@chalkline/estimation/internal";
import { getAuditLog } from "../../core/audit/log.ts";
import { WORKER } from "../../core/audit/actor.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { Transaction } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { Subprocess } from "../../platform/subprocess/subprocess.ts";
import type { ResultCheck } from "../replay/index.ts";
import {
  deleteStagedRuns,
  insertRun,
  type RunDraft,
  saveStagedRun,
  type StagedRun,
  stageRun,
  type StagingJob,
} from "../runs/index.ts";
import type { BatchInput, BatchOperations, BatchTask, Computed, Replayed, Unrated } from "./batch-tasks.ts";
import type { PlannedRun, ReleasePlan } from "./plan.ts";

/** Each holds the whole dataset in memory and fits every run, so that one replays the other. */
const SUBPROCESS_COUNT = 2;

export interface ComputedRun {
  readonly run: RunDraft;
  readonly staged: StagedRun;
  readonly rowsDigest: Computed["rowsDigest"];
  readonly replayedDigest: string;
  readonly checks: readonly ResultCheck[];
}

export type BatchOutcome = ComputedRun | (Unrated & { readonly run: RunDraft });

/** What the two subprocesses return for one run. */
interface PendingRun {
  readonly run: RunDraft;
  readonly computed: PromiseWithResolvers<Computed | Unrated>;
  readonly replayed: PromiseWithResolvers<Replayed | Unrated>;
}

/** Compares a run with its replay, and stages its rows if it can be rated. */
async function buildOutcome(job: StagingJob, { run, ...pending }: PendingRun): Promise<BatchOutcome> {
  const [finished, replayed] = await Promise.all([pending.computed.promise, pending.replayed.promise]);
  if ("reason" in finished && "reason" in replayed) return { run, ...finished };
  if ("reason" in finished || "reason" in replayed)
    throw new Error(`Only one of two processes could fit ${run.name} in ${run.subject}.`);
  if (!replayed.hasResults) return { run, reason: "Every estimate would be withheld." };
  const convergence = replayed.checks.find(({ name, passed }) => name === "convergence" && !passed);
  if (convergence) return { run, reason: convergence.detail };
  const passed = replayed.digest === finished.result.digest;
  const detail = `Computing the run again in another process gave ${passed ? "the same" : "other"} results.`;
  const checks = [{ name: "replay", passed, detail }, ...replayed.checks];
  const { rowsDigest } = finished;
  return { run, staged: await stageRun(job, finished), rowsDigest, replayedDigest: replayed.digest, checks };
}

/** Computes and replays many runs of one dataset, in subprocesses that each read it once. */
export class RunBatch implements Disposable {
  readonly #subprocesses = Array.from(
    { length: SUBPROCESS_COUNT },
    () =>
      new Subprocess<BatchTask, unknown>(new URL("./batch.worker.js", import.meta.url), {
        initialHeapMegabytes: 512,
      }),
  );
  readonly #input: BatchInput;
  readonly #job: StagingJob;
  readonly #disposal = new AbortController();
  readonly #signal: AbortSignal;

  constructor(store: Store, { id, keyId, panelDigest }: BatchInput["dataset"], job: StagingJob) {
    const dataset = { id, keyId, panelDigest };
    this.#input = { directory: store.directory, pseudonymKey: store.keys.pseudonym, dataset };
    this.#job = job;
    this.#signal = AbortSignal.any([job.signal, this.#disposal.signal]);
  }

  async expandPlan(plan: ReleasePlan): Promise<PlannedRun[]> {
    this.#job.onProgress({ message: "Reading the dataset", fraction: 0 });
    const [runs] = await Promise.all([this.#runTask(0, "expand", plan), this.#runTask(1, "load", null)]);
    return runs;
  }

  /** Returns an outcome for each of `runs`, in their order. The runs may exchange their ids. */
  async computeRuns(runs: readonly RunDraft[]): Promise<BatchOutcome[]> {
    const job = this.#job;
    await job.commitStep((tx) => deleteStagedRuns(tx, job.jobId));
    let startedCount = 0;
    const reportProgress = (verb: string, { name, subject }: RunDraft): void =>
      this.#job.onProgress({
        message: `${verb}: ${findModel(name).title}, ${subject === "all" ? "all subjects" : subject}`,
        fraction: startedCount++ / (2 * runs.length),
      });
    const sortedRuns = runs.toSorted((a, b) => getFitGroup(a.name) - getFitGroup(b.name));
    // Rows are staged in the order of their primary key, whose pages then fill instead of splitting in half.
    const ids = runs.map(({ id }) => id).sort();
    const queue = sortedRuns.map((run, index): PendingRun => ({
      run: { ...run, id: ids[index] },
      computed: Promise.withResolvers(),
      replayed: Promise.withResolvers(),
    }));
    let claimedCount = 0;
    // Computing includes the rows and digests, so it falls to the subprocess that reaches the run first.
    const fitRuns = async (subprocessIndex: number): Promise<void> => {
      for (const [index, { run, computed, replayed }] of queue.entries()) {
        const isReplay = index < claimedCount;
        claimedCount = Math.max(claimedCount, index + 1);
        reportProgress(isReplay ? "Replaying" : "Fitting", run);
        if (isReplay) replayed.resolve(await this.#runTask(subprocessIndex, "replay", run));
        else computed.resolve(await this.#runTask(subprocessIndex, "compute", run));
      }
    };
    const [outcomes] = await Promise.all([
      Array.fromAsync(queue, (pending) => buildOutcome(job, pending)),
      Promise.all(this.#subprocesses.map((_, index) => fitRuns(index))).then(() =>
        job.onProgress({ message: "Storing the estimates", fraction: 1 }),
      ),
    ]);
    return runs.map((run) => outcomes[sortedRuns.indexOf(run)]);
  }

  [Symbol.dispose](): void {
    this.#disposal.abort();
    for (const subprocess of this.#subprocesses) subprocess.close();
  }

  #runTask<Kind extends keyof BatchOperations>(
    index: number,
    kind: Kind,
    argument: BatchOperations[Kind][0],
  ): Promise<BatchOperations[Kind][1]> {
    const task = { ...this.#input, kind, argument };
    return this.#subprocesses[index].runTask(task, { signal: this.#signal }) as Promise<
      BatchOperations[Kind][1]
    >;
  }
}

/** Stores runs that job `jobId` computed, with the log entries of their start, result and replay. */
export async function saveComputedRuns(
  tx: Transaction,
  { store, jobId, requester }: { store: Store; jobId: string; requester: Viewer },
  computedRuns: readonly ComputedRun[],
): Promise<void> {
  const startEvents = [];
  const resultEvents = [];
  for (const { run } of computedRuns) startEvents.push((await insertRun(tx, run, jobId, requester)).event);
  for (const { run, staged, replayedDigest: resultDigest } of computedRuns) {
    const matches = resultDigest === staged.result.digest;
    resultEvents.push(await saveStagedRun(tx, staged), {
      action: "run.replayed" as const,
      runId: run.id,
      engineVersion: ENGINE_VERSION,
      resultDigest,
      matches,
    });
  }
  await getAuditLog(store).append(tx, requester, ...startEvents);
  await getAuditLog(store).append(tx, WORKER, ...resultEvents);
}
