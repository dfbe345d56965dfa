import { setImmediate as yieldToEventLoop, setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";

const MAX_SCHEDULERS = 10_000;
const MAX_CONCURRENT_REQUESTS = 8;
const MAX_CONCURRENT_DOWNLOADS = 2;
/** Busy time that a user may consume at once, before being paced. */
const BURST_MILLISECONDS = 1000;
/** The share of wall time that a paced user gets. */
const PACED_SHARE = 0.1;
/** A user is paced only if another user has started a request this recently. */
const CONTENTION_MILLISECONDS = 3000;
const PACING_POLL_MILLISECONDS = 10;
/** A user who has consumed this much more busy time than another lets that user's new queries finish first. */
const PRIORITY_MARGIN_MILLISECONDS = 150;
/** An older query has no priority, since it may be waiting for a job. */
const PRIORITY_MILLISECONDS = 400;
/** The number of values that one user resolves in one turn of the event loop. */
export const VALUES_PER_TURN = 3000;

interface ActiveQuery {
  readonly scheduler: UserScheduler;
  readonly startTime: number;
}

const activeQueries = new Set<ActiveQuery>();
let lastQueryTime = -Infinity;

/** Whether any user started a query within the last `CONTENTION_MILLISECONDS`. */
export function hasRecentQuery(): boolean {
  return performance.now() - lastQueryTime < CONTENTION_MILLISECONDS;
}

function hasPriority({ startTime }: ActiveQuery): boolean {
  return performance.now() - startTime < PRIORITY_MILLISECONDS;
}

/**
 * For long work that is outside any user's bounds. Call the returned function between its statements. On the
 * embedded database it waits for the queries that began after the work, except those of `ownerId`.
 */
export function createQueryWaiter(
  { embedded }: { embedded: boolean },
  ownerId?: string,
): () => Promise<void> {
  const workStartTime = performance.now();
  return async () => {
    const queries = [...activeQueries].filter(
      ({ scheduler, startTime }) => embedded && startTime > workStartTime && scheduler.userId !== ownerId,
    );
    while (queries.some((query) => activeQueries.has(query) && hasPriority(query)))
      await sleep(PACING_POLL_MILLISECONDS);
  };
}

/** One user's queues, and their token bucket of time on the resources that serve one request at a time. */
export class UserScheduler {
  readonly requests = pLimit(MAX_CONCURRENT_REQUESTS);
  /** Apart from `requests`, since a download lasts as long as its client reads. */
  readonly downloads = pLimit(MAX_CONCURRENT_DOWNLOADS);
  readonly statements: LimitFunction;
  /** For work in subprocesses. */
  readonly tasks = pLimit(1);
  readonly #turns = pLimit(1);
  readonly #getLastContentionTime: () => number;
  #balanceMilliseconds = BURST_MILLISECONDS;
  #refillTime = performance.now();
  #turnValueCount = 0;
  /** The queued turn that small lists can still join. */
  #openGroup: { readonly promise: Promise<void>; valueCount: number } | null = null;

  constructor(
    readonly userId: string,
    maxStatements: number,
    getLastContentionTime: () => number,
  ) {
    this.statements = pLimit(maxStatements);
    this.#getLastContentionTime = getLastContentionTime;
  }

  /** Registers a query until the returned function is called, so that users with a lower balance wait for it. */
  registerQuery(): () => void {
    const query = { scheduler: this, startTime: performance.now() };
    activeQueries.add(query);
    lastQueryTime = query.startTime;
    return () => void activeQueries.delete(query);
  }

  /** Records time for which this user kept the event loop or the embedded database busy. */
  recordBusyTime(milliseconds: number): void {
    // Work that delayed nobody is not charged beyond the burst.
    this.#balanceMilliseconds = Math.max(
      this.#refillBalance() - milliseconds,
      this.#isContended() ? -Infinity : 0,
    );
  }

  /** Records the time until the microtask queue is empty, as for code that processes a result. Call it in a microtask. */
  recordContinuation(): void {
    const startTime = performance.now();
    // A tick that a microtask schedules runs once the microtask queue is empty, before any I/O.
    process.nextTick(() => this.recordBusyTime(performance.now() - startTime));
  }

  /** Resolves once the balance is not negative or no other user is active, and no other query has priority. */
  async waitForBalance(): Promise<void> {
    while ((this.#refillBalance() < 0 && this.#isContended()) || this.#hasPriorityQuery())
      await sleep(PACING_POLL_MILLISECONDS);
  }

  /** Returns null if `valueCount` more values fit in this turn, or else a promise of a later turn. */
  requestTurn(valueCount: number): Promise<void> | null {
    if (this.#turns.activeCount === 0 && this.#turnValueCount + valueCount <= VALUES_PER_TURN) {
      if (this.#turnValueCount === 0) setImmediate(() => (this.#turnValueCount = 0));
      this.#turnValueCount += valueCount;
      return null;
    }
    const group = this.#openGroup;
    if (group && group.valueCount + valueCount <= VALUES_PER_TURN) {
      group.valueCount += valueCount;
      return group.promise;
    }
    const { promise, resolve } = Promise.withResolvers<undefined>();
    this.#openGroup = { promise, valueCount };
    void this.#turns(async () => {
      await this.waitForBalance();
      await yieldToEventLoop();
      if (this.#openGroup?.promise === promise) this.#openGroup = null;
      this.recordContinuation();
      resolve(undefined);
      await new Promise((done) => process.nextTick(done));
    });
    return promise;
  }

  #hasPriorityQuery(): boolean {
    const threshold = this.#refillBalance() + PRIORITY_MARGIN_MILLISECONDS;
    if (threshold >= BURST_MILLISECONDS) return false;
    return activeQueries
      .values()
      .some((query) => hasPriority(query) && query.scheduler.#refillBalance() > threshold);
  }

  #isContended(): boolean {
    return performance.now() - this.#getLastContentionTime() < CONTENTION_MILLISECONDS;
  }

  #refillBalance(): number {
    const now = performance.now();
    const earned = (now - this.#refillTime) * PACED_SHARE;
    this.#refillTime = now;
    return (this.#balanceMilliseconds = Math.min(this.#balanceMilliseconds + earned, BURST_MILLISECONDS));
  }
}

/** Returns a function that records a request of `userId` and returns their scheduler. */
export function createSchedulerRegistry(maxStatements: number): (userId: string) => UserScheduler {
  const schedulers = new LRUCache<string, UserScheduler>({ max: MAX_SCHEDULERS });
  let latest = { userId: "", time: -Infinity };
  let latestOfOtherUser = latest;
  return (userId) => {
    if (latest.userId !== userId) latestOfOtherUser = latest;
    latest = { userId, time: performance.now() };
    const scheduler =
      schedulers.get(userId) ??
      new UserScheduler(
        userId,
        maxStatements,
        () => (latest.userId === userId ? latestOfOtherUser : latest).time,
      );
    schedulers.set(userId, scheduler);
    return scheduler;
  };
}
