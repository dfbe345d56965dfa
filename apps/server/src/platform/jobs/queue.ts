import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { ChalklineError } from "@chalkline/estimation/internal";
import type { JobAttempt } from "pg-boss";
import type { Job, Prisma, Transaction } from "../database/prisma.ts";
import type { JobFailure, JobHandler, JobHost, JobRequest, JobRequester } from "./definition.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { waitForEvent } from "./wait-for-event.ts";

/** The latency with which a job that ended in another process is noticed. */
const POLL_MILLISECONDS = 100;

export const UNFINISHED = { state: { in: ["queued", "running"] } } satisfies Prisma.JobWhereInput;

type TransactionStep = (tx: Transaction) => Promise<unknown>;

export interface JobStore extends JobHost {
  readonly jobs: JobQueue;
}

/**
 * The producer side of a store's jobs; `JobWorker` is the consumer. A job is a `Job` row, which users read,
 * and a pg-boss row until it ends. Transactions lock the pg-boss row first, which prevents deadlocks.
 */
export class JobQueue extends EventEmitter<{ enqueued: [id: string]; ended: [] }> {
  readonly dispatcher: Dispatcher;
  readonly #getStore: () => JobHost;
  readonly #definitions = new Map<string, JobHandler>();

  constructor(getStore: () => JobHost, dispatcher: Dispatcher) {
    super();
    this.setMaxListeners(0);
    this.#getStore = getStore;
    this.dispatcher = dispatcher;
  }

  registerDefinitions(definitions: readonly JobHandler[]): void {
    for (const definition of definitions) this.#definitions.set(definition.kind, definition);
  }

  getDefinition({ kind }: Job): JobHandler | undefined {
    return this.#definitions.get(kind);
  }

  /** The job exists only if `tx` commits. No worker claims it before `startAfter`. */
  async enqueue<Input, Host, Requester extends JobRequester>(
    tx: Transaction,
    { kind }: JobHandler<Input, Host, Requester>,
    input: Input,
    requester: Requester,
    startAfter?: Date,
  ): Promise<string> {
    const id = randomUUID();
    await tx.job.create({
      data: {
        id,
        kind,
        input: input as Prisma.InputJsonValue,
        requesterId: requester.id,
        requester: { ...(requester as JobRequester) },
      },
    });
    await this.dispatcher.sendJob(tx, id, startAfter);
    this.emit("enqueued", id);
    return id;
  }

  /** For a restored store, which has `Job` rows but no pg-boss rows. */
  async requeueUnfinished(tx: Transaction): Promise<void> {
    const jobs = await tx.job.updateManyAndReturn({ where: UNFINISHED, data: { state: "queued" } });
    for (const { id } of jobs) await this.dispatcher.sendJob(tx, id);
  }

  /** Returns the job once it has ended, or in its current state after `timeoutMilliseconds`. */
  async waitForJob(id: string, timeoutMilliseconds = Infinity): Promise<Job> {
    const deadline = performance.now() + timeoutMilliseconds;
    for (;;) {
      const job = await this.#getStore().db.job.findUnique({ where: { id } });
      if (!job) throw new ChalklineError("NOT_FOUND", "There is no such job.");
      const remainingMilliseconds = deadline - performance.now();
      if (job.finishedAt || remainingMilliseconds <= 0) return job;
      await waitForEvent(this, "ended", Math.min(remainingMilliseconds, POLL_MILLISECONDS));
    }
  }

  /** Cancels an unfinished job, and runs `onCancel` in the same transaction. A finished job is unchanged. */
  async cancel(id: string, onCancel?: TransactionStep): Promise<Job> {
    const failure = { state: "cancelled", code: null, message: "The job was cancelled." } as const;
    await this.failJob(await this.waitForJob(id, 0), null, failure, onCancel);
    return this.waitForJob(id, 0);
  }

  async failJob(
    job: Job,
    attempt: JobAttempt | null,
    { state, code, message }: JobFailure & { code: string | null },
    extraStep?: TransactionStep,
  ): Promise<void> {
    await this.endJob(job, attempt, async (tx) => {
      await this.getDefinition(job)?.onFailure?.(tx, { ...this.buildRequest(job), state, message });
      await extraStep?.(tx);
      return { state, errorCode: code, errorMessage: message };
    });
  }

  /**
   * Runs `writeOutcome` and stores the final state that it returns, in one transaction. Does nothing if the
   * job has already ended or `attempt` has lost its claim, so exactly one caller's outcome is committed.
   */
  async endJob(
    job: Job,
    attempt: JobAttempt | null,
    writeOutcome: (tx: Transaction) => Promise<Prisma.JobUpdateInput>,
  ): Promise<void> {
    const store = this.#getStore();
    const { id } = job;
    const endedJob = await store.transaction(async (tx) => {
      const wasDeleted = await this.dispatcher.deleteJob(tx, attempt ?? id);
      if (attempt && !wasDeleted) return null;
      // This write locks the row. `finishedAt` is set again once the outcome is written.
      const where = { id, ...UNFINISHED };
      if ((await tx.job.updateMany({ where, data: { finishedAt: new Date() } })).count === 0) return null;
      const outcome = await writeOutcome(tx);
      return tx.job.update({ where: { id }, data: { ...outcome, finishedAt: new Date() } });
    });
    if (!endedJob) return;
    const isRetryable = this.getDefinition(job)?.retryableErrorCodes?.includes(endedJob.errorCode ?? "");
    if (!isRetryable) for (const uploadId of this.#listUploadIds(job)) await store.uploads.remove(uploadId);
    this.emit("ended");
  }

  buildRequest(job: Job): JobRequest {
    return {
      store: this.#getStore(),
      jobId: job.id,
      input: job.input,
      requester: job.requester as unknown as JobRequester,
    };
  }

  /** Deletes the uploads among `ids` that no unfinished job reads. */
  async deleteUnusedUploads(ids: readonly string[]): Promise<void> {
    if (ids.length === 0) return;
    const { db, uploads } = this.#getStore();
    const usedIds = (await db.job.findMany({ where: UNFINISHED })).flatMap((job) => this.#listUploadIds(job));
    for (const id of ids) if (!usedIds.includes(id)) await uploads.remove(id);
  }

  #listUploadIds(job: Job): readonly string[] {
    return this.getDefinition(job)?.uploads?.(job.input) ?? [];
  }
}
