import { setTimeout as sleep } from "node:timers/promises";
import { ChalklineError } from "@chalkline/estimation/internal";
import pLimit from "p-limit";
import type { JobAttempt } from "pg-boss";
import type { Job } from "../database/prisma.ts";
import { isDatabaseUnreachable, toPublicError } from "../runtime/errors.ts";
import { createQueryWaiter } from "../scheduling/user-scheduler.ts";
import { SubprocessKilledError, type TaskProgress } from "../subprocess/protocol.ts";
import type { JobCommit, JobControl } from "./definition.ts";
import type { JobStore } from "./queue.ts";

/** Also the latency of progress reports and of cancellation. */
const HEARTBEAT_MILLISECONDS = 400;
/** Bounds the retries of a job that crashes its worker, or whose subprocess is killed. */
const MAX_INTERRUPTIONS = 3;
const NO_PROGRESS = { progressMessage: null, progressFraction: null };
/** Jobs take turns, so that a query waits for one step at most. */
const limitEmbeddedSteps = pLimit(1);

export interface ClaimedJob {
  readonly job: Job;
  readonly attempt: JobAttempt;
}

/** Claims the next job, if any. One whose row is still `running` was interrupted: its last claim expired. */
export async function claimJob(store: JobStore): Promise<ClaimedJob | null> {
  const { dispatcher } = store.jobs;
  return store.transaction(async (tx) => {
    for (let attempt; (attempt = await dispatcher.claimJob(tx));) {
      const { id } = attempt;
      const interrupted = await tx.job.updateMany({
        where: { id, state: "running" },
        data: { state: "queued", interruptions: { increment: 1 }, ...NO_PROGRESS },
      });
      const claimed = await tx.job.updateManyAndReturn({
        where: { id, state: "queued" },
        data: { state: "running", startedAt: new Date() },
      });
      const job = claimed.at(0);
      if (job && interrupted.count > 0) store.log.warn({ jobId: id, kind: job.kind }, "job interrupted");
      if (job) return { job, attempt };
      // The job was cancelled while pg-boss was expiring its claim.
      await dispatcher.deleteJob(tx, id);
    }
    return null;
  });
}

/** Requeues a job, and adds `increment` to its count of interruptions. */
function requeueJob(store: JobStore, { job: { id }, attempt }: ClaimedJob, increment: number): Promise<void> {
  return store.transaction(async (tx) => {
    if (!(await store.jobs.dispatcher.releaseJob(tx, attempt))) return;
    await tx.job.updateMany({
      where: { id, state: "running" },
      data: { state: "queued", interruptions: { increment }, ...NO_PROGRESS },
    });
  });
}

/** Runs the job's `perform`, meanwhile sending heartbeats and saving its progress. */
async function performJob(
  store: JobStore,
  { job, attempt }: ClaimedJob,
  controller: AbortController,
): Promise<JobCommit> {
  if (job.interruptions > MAX_INTERRUPTIONS) {
    const message = `The job was interrupted ${job.interruptions} times and is not tried again. Nothing was stored. If nobody killed it, the machine may be out of memory.`;
    throw new ChalklineError("UNAVAILABLE", message);
  }
  const definition = store.jobs.getDefinition(job);
  if (!definition) throw new ChalklineError("CONFLICT", `This version of Chalkline has no ${job.kind} jobs.`);

  let latestProgress: TaskProgress | undefined;
  let savedProgress: TaskProgress | undefined;
  let isPerforming = true;
  const sendHeartbeat = async (): Promise<void> => {
    if (!(await store.jobs.dispatcher.sendHeartbeat(attempt))) return controller.abort();
    const progress = latestProgress;
    if (!progress || progress === savedProgress) return;
    await store.db.job.updateMany({
      where: { id: job.id, state: "running" },
      data: { progressMessage: progress.message, progressFraction: progress.fraction ?? null },
    });
    savedProgress = progress;
  };
  const runHeartbeatLoop = async (): Promise<void> => {
    while ((await sleep(HEARTBEAT_MILLISECONDS, true, { ref: false })) && isPerforming) {
      // The job continues while the database is unreachable; the commit checks the claim again.
      await sendHeartbeat().catch(() => {});
    }
  };
  void runHeartbeatLoop();
  const waitForQueries = createQueryWaiter(store, job.requesterId);
  const commitStep: JobControl["commitStep"] = async (write) => {
    await waitForQueries();
    await store.transaction(async (tx) => {
      if (!(await store.jobs.dispatcher.sendHeartbeat(attempt, tx))) controller.abort();
      controller.signal.throwIfAborted();
      await write(tx);
    });
  };
  try {
    return await definition.perform({
      ...store.jobs.buildRequest(job),
      signal: controller.signal,
      onProgress: (progress) => void (latestProgress = progress),
      commitStep: (write) => (store.embedded ? limitEmbeddedSteps(commitStep, write) : commitStep(write)),
    });
  } finally {
    isPerforming = false;
  }
}

/** Runs a claimed job and stores its outcome. If this throws, the claim expires and the job is retried. */
export async function attemptJob(
  store: JobStore,
  claimed: ClaimedJob,
  controller: AbortController,
): Promise<void> {
  const { job, attempt } = claimed;
  const logFields = { jobId: job.id, kind: job.kind };
  store.log.info(logFields, "job started");
  try {
    const commit = await performJob(store, claimed, controller);
    await store.jobs.endJob(job, attempt, async (tx) => ({
      state: "succeeded",
      output: await commit(tx),
      ...NO_PROGRESS,
    }));
    store.log.info(logFields, "job ended");
  } catch (error) {
    if (controller.signal.aborted) return requeueJob(store, claimed, 0);
    if (error instanceof SubprocessKilledError) {
      store.log.warn(logFields, "job interrupted");
      return requeueJob(store, claimed, 1);
    }
    if (isDatabaseUnreachable(error)) throw error;
    const publicError = toPublicError(error);
    store.log[publicError ? "info" : "error"]({ ...logFields, err: error }, "job failed");
    await store.jobs.failJob(job, attempt, {
      state: "failed",
      code: publicError?.code ?? "INTERNAL_SERVER_ERROR",
      message: publicError?.message ?? "The job failed unexpectedly. The server's log has the details.",
    });
  }
}
