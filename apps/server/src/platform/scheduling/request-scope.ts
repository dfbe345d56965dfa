import { AsyncLocalStorage } from "node:async_hooks";
import type { ServerResponse } from "node:http";
import { ChalklineError } from "@chalkline/estimation/internal";
import type { UserScheduler } from "./user-scheduler.ts";

const MAX_PENDING_REQUESTS = 200;
/** By the scheduler's queue. A download is paced, and its time grows with the file. */
const MAX_DATABASE_SECONDS = { requests: 30, downloads: Infinity };

export type RequestQueue = keyof typeof MAX_DATABASE_SECONDS;

/** The scheduling state of one request. Code that runs outside any request is not limited. */
export interface RequestScope {
  readonly scheduler: UserScheduler;
  readonly maxDatabaseSeconds: number;
  databaseMilliseconds: number;
}

const storage = new AsyncLocalStorage<RequestScope | undefined>();

export function getRequestScope(): RequestScope | undefined {
  return storage.getStore();
}

/** For work that other users' requests wait for, which must not queue behind this user's. */
export function runOutsideRequest<Result>(work: () => Result): Result {
  return storage.run(undefined, work);
}

/** Calls `handle` once the user has a free slot in `queue`, which it holds until `handle` has ended the response. */
export function scheduleRequest(
  scheduler: UserScheduler,
  queue: RequestQueue,
  response: ServerResponse,
  handle: () => unknown,
): Promise<void> {
  if (scheduler[queue].pendingCount >= MAX_PENDING_REQUESTS) {
    const message = `You have ${MAX_PENDING_REQUESTS} pending ${queue}, which is the limit. Retry later.`;
    throw new ChalklineError("UNAVAILABLE", message);
  }
  return scheduler[queue](async () => {
    await scheduler.waitForBalance();
    if (response.destroyed) return;
    const unregister = queue === "requests" ? scheduler.registerQuery() : null;
    scheduler.recordContinuation();
    const scope = { scheduler, maxDatabaseSeconds: MAX_DATABASE_SECONDS[queue], databaseMilliseconds: 0 };
    try {
      await storage.run(scope, handle);
    } finally {
      unregister?.();
    }
  });
}

/** Runs a task in a subprocess, one at a time for each user. `task` itself is outside the request's limits. */
export function scheduleTask<Result>(task: () => Promise<Result>): Promise<Result> {
  const scope = getRequestScope();
  return scope ? scope.scheduler.tasks(() => runOutsideRequest(task)) : task();
}

/**
 * Calls `transact` as one of the user's statements, and records the time for which `work` holds its locks.
 * `work` is outside the request's limits, since other users wait for those locks.
 */
export function scheduleTransaction<Client, Result>(
  transact: (work: (client: Client) => Promise<Result>) => Promise<Result>,
  work: (client: Client) => Promise<Result>,
): Promise<Result> {
  const scheduler = getRequestScope()?.scheduler;
  if (!scheduler) return transact(work);
  return scheduler.statements(async () => {
    await scheduler.waitForBalance();
    let startTime: number | undefined;
    const timedWork = (client: Client): Promise<Result> => {
      startTime = performance.now();
      return work(client);
    };
    try {
      return await runOutsideRequest(() => transact(timedWork));
    } finally {
      if (startTime !== undefined) scheduler.recordBusyTime(performance.now() - startTime);
    }
  });
}

export function checkDatabaseTime({ databaseMilliseconds, maxDatabaseSeconds }: RequestScope): void {
  if (databaseMilliseconds <= maxDatabaseSeconds * 1000) return;
  throw new ChalklineError(
    "LIMIT_EXCEEDED",
    `The request used more than ${maxDatabaseSeconds} seconds of database time. Ask for fewer fields.`,
  );
}
