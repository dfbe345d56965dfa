import { EventEmitter } from "node:events";
import { attemptJob, type ClaimedJob, claimJob } from "./attempt.ts";
import { type JobStore, UNFINISHED } from "./queue.ts";
import { waitForEvent } from "./wait-for-event.ts";

const IDLE_POLL_MILLISECONDS = 250;
const FAILED_POLL_MILLISECONDS = 1000;
/** `enqueued` is emitted before its transaction commits, so it is followed by this many fast polls. */
const FAST_POLL_COUNT = 20;
const FAST_POLL_MILLISECONDS = 10;

/** Polls a store's queue and runs up to `concurrency` jobs at a time, until it is stopped. */
export class JobWorker {
  readonly #store: JobStore;
  readonly #concurrency: number;
  readonly #activeJobs = new Map<string, { controller: AbortController; done: Promise<void> }>();
  readonly #events = new EventEmitter();
  readonly #pollLoop: Promise<void>;
  #remainingFastPolls = FAST_POLL_COUNT;
  #isStopping = false;

  constructor(store: JobStore, concurrency: number) {
    this.#store = store;
    this.#concurrency = concurrency;
    store.jobs.on("enqueued", this.#triggerPoll);
    this.#pollLoop = this.#runPollLoop();
  }

  /** Waits up to `graceMilliseconds` for running jobs, then aborts and requeues the rest. */
  async stop(graceMilliseconds: number): Promise<void> {
    this.#isStopping = true;
    this.#store.jobs.off("enqueued", this.#triggerPoll);
    this.#triggerPoll();
    await this.#pollLoop;
    const jobs = [...this.#activeJobs.values()];
    const timer = setTimeout(() => jobs.forEach(({ controller }) => controller.abort()), graceMilliseconds);
    await Promise.all(jobs.map(({ done }) => done));
    clearTimeout(timer);
  }

  readonly #triggerPoll = (): void => {
    this.#remainingFastPolls = FAST_POLL_COUNT;
    this.#events.emit("poll");
  };

  async #runPollLoop(): Promise<void> {
    let isFailing = false;
    while (!this.#isStopping) {
      try {
        await this.#claimJobs();
        isFailing = false;
      } catch (error) {
        if (!isFailing) this.#store.log.warn({ err: error }, "job queue unavailable");
        isFailing = true;
      }
      const interval = this.#remainingFastPolls-- > 0 ? FAST_POLL_MILLISECONDS : IDLE_POLL_MILLISECONDS;
      const timeout = isFailing ? FAILED_POLL_MILLISECONDS : interval;
      if (!this.#isStopping) await waitForEvent(this.#events, "poll", timeout);
    }
  }

  async #claimJobs(): Promise<void> {
    const store = this.#store;
    if (this.#activeJobs.size >= this.#concurrency) return;
    const otherJobs = await store.db.job.findMany({
      where: { ...UNFINISHED, id: { notIn: [...this.#activeJobs.keys()] } },
      select: { id: true, state: true },
    });
    if (otherJobs.length === 0) return;
    await this.#recoverJobs(otherJobs.filter(({ state }) => state === "running").map(({ id }) => id));
    while (this.#activeJobs.size < this.#concurrency && !this.#isStopping) {
      const claimed = await claimJob(store);
      if (!claimed) return;
      this.#startJob(claimed);
    }
  }

  /** `runningIds` are the jobs that are marked as running, but not by this worker. */
  async #recoverJobs(runningIds: readonly string[]): Promise<void> {
    if (runningIds.length === 0) return;
    const store = this.#store;
    if (!store.embedded) return store.jobs.dispatcher.expireStaleClaims();
    // An embedded store has one worker, so there is no need to wait for a heartbeat timeout.
    for (const id of runningIds) await store.transaction((tx) => store.jobs.dispatcher.releaseJob(tx, id));
  }

  #startJob(claimed: ClaimedJob): void {
    const jobId = claimed.job.id;
    const controller = new AbortController();
    const done = attemptJob(this.#store, claimed, controller)
      .catch((error: unknown) => this.#store.log.warn({ jobId, err: error }, "job left for recovery"))
      .finally(() => {
        // The claim may have expired, and this worker may have claimed the job again.
        if (this.#activeJobs.get(jobId)?.controller === controller) this.#activeJobs.delete(jobId);
        this.#events.emit("poll");
      });
    this.#activeJobs.get(jobId)?.controller.abort();
    this.#activeJobs.set(jobId, { controller, done });
  }
}
