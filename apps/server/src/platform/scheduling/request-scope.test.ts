import type { ServerResponse } from "node:http";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { getOrLoadCached } from "../cache/query-cache.ts";
import type { Store } from "../store/store.ts";
import { getRequestScope, type RequestQueue, scheduleRequest, scheduleTransaction } from "./request-scope.ts";
import { createQueryWaiter, createSchedulerRegistry } from "./user-scheduler.ts";

function createRequestRunner() {
  const getScheduler = createSchedulerRegistry(1);
  return (userId: string, handle: () => unknown, queue: RequestQueue = "requests") =>
    scheduleRequest(getScheduler(userId), queue, { destroyed: false } as ServerResponse, handle);
}

test("a user's third download waits, and delays neither their queries nor another user's download", async () => {
  const runRequest = createRequestRunner();
  const { promise, resolve } = Promise.withResolvers();
  const sendFile = vi.fn(() => promise);
  const downloads = [1, 2, 3].map(() => runRequest("heavy", sendFile, "downloads"));
  await Promise.all([
    runRequest("heavy", yieldToEventLoop),
    runRequest("other", yieldToEventLoop, "downloads"),
  ]);
  expect(sendFile).toHaveBeenCalledTimes(2);
  resolve(null);
  await Promise.all(downloads);
  expect(sendFile).toHaveBeenCalledTimes(3);
});

test("a user's transactions run one at a time, outside the request's limits", async () => {
  const runRequest = createRequestRunner();
  const { promise, resolve } = Promise.withResolvers();
  const scopes: unknown[] = [];
  const work = () => {
    scopes.push(getRequestScope());
    return promise;
  };
  const transact = () => scheduleTransaction((scheduledWork) => scheduledWork(null), work);
  const requests = [runRequest("heavy", transact), runRequest("heavy", transact)];
  await runRequest("other", yieldToEventLoop);
  expect(scopes).toEqual([undefined]);
  resolve(null);
  await Promise.all(requests);
  expect(scopes).toEqual([undefined, undefined]);
});

test("a user does not wait for another user's load of the same cached query", async () => {
  const [runRequest, store] = [createRequestRunner(), {} as Store];
  const { promise, resolve } = Promise.withResolvers<number>();
  const loadValue = vi.fn(() => Promise.resolve(1)).mockReturnValueOnce(promise);
  const requests = ["heavy", "other"].map((id) =>
    runRequest(id, () => getOrLoadCached(store, "key", loadValue)),
  );
  await yieldToEventLoop();
  expect(loadValue).toHaveBeenCalledTimes(2);
  resolve(1);
  await Promise.all(requests);
});

test("a user who has consumed more time waits until another user's query has finished", async () => {
  vi.spyOn(performance, "now").mockReturnValue(0);
  const getScheduler = createSchedulerRegistry(1);
  const [heavy, other] = ["heavy", "other"].map(getScheduler);
  heavy.recordBusyTime(500);
  const [unregister, onResumed] = [other.registerQuery(), vi.fn()];
  const resumed = heavy.waitForBalance().then(onResumed);
  await Promise.all([other.waitForBalance(), yieldToEventLoop()]);
  expect(onResumed).not.toHaveBeenCalled();
  unregister();
  await resumed;
  vi.restoreAllMocks();
});

test("a job on the embedded database waits for other users' later queries, and for no others", async () => {
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  const [owner, other] = ["owner", "other"].map(createSchedulerRegistry(1));
  const unregisterEarlier = other.registerQuery();
  const [waitOnEmbedded, waitOnServer] = [true, false].map((embedded) =>
    createQueryWaiter({ embedded }, "owner"),
  );
  clock.mockReturnValue(1);
  const unregisterOwn = owner.registerQuery();
  await waitOnEmbedded();
  const [unregisterLater, onResumed] = [other.registerQuery(), vi.fn()];
  const resumed = waitOnEmbedded().then(onResumed);
  await Promise.all([waitOnServer(), yieldToEventLoop()]);
  expect(onResumed).not.toHaveBeenCalled();
  unregisterLater();
  await resumed;
  unregisterEarlier();
  unregisterOwn();
  vi.restoreAllMocks();
});
