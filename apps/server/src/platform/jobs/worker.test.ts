import { once } from "node:events";
import { ChalklineError } from "@chalkline/estimation/internal";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { OPERATOR } from "../../core/identity/viewer.ts";
import type { Transaction } from "../database/prisma.ts";
import type { Store } from "../store/store.ts";
import { openTestStore } from "../../testing/store.ts";
import { SubprocessKilledError } from "../subprocess/protocol.ts";
import { attemptJob, claimJob } from "./attempt.ts";
import type { JobControl, JobHandler } from "./definition.ts";
import { JobWorker } from "./worker.ts";

let store: Store;
beforeAll(async () => {
  store = await openTestStore();
  store.log.level = "silent";
  await store.db.$executeRaw`CREATE TABLE note (n serial, job text, words text)`;
});
afterAll(() => store.close());

const insertNote = (tx: Transaction, job: string, words: string) =>
  tx.$executeRaw`INSERT INTO note (job, words) VALUES (${job}, ${words})`;
const listNotes = async (job: string) =>
  (await store.db.$queryRaw<{ words: string }[]>`SELECT words FROM note WHERE job = ${job} ORDER BY n`).map(
    ({ words }) => words,
  );

function defineJob(kind: string, work: (context: JobControl) => unknown = () => {}, inCommit = () => {}) {
  const definition: JobHandler<string[]> = {
    kind,
    async perform(context) {
      await work(context);
      return async (tx) => {
        await insertNote(tx, context.jobId, "committed");
        inCommit();
        return { by: context.requester.id };
      };
    },
    onFailure: async (tx, { jobId, state }) => void (await insertNote(tx, jobId, state)),
    uploads: (input) => input,
  };
  store.jobs.registerDefinitions([definition]);
  return definition;
}

const enqueueJob = (definition: JobHandler<string[]>, uploads: string[] = []) =>
  store.transaction((tx) => store.jobs.enqueue(tx, definition, uploads, OPERATOR));

function startWorker() {
  const worker = new JobWorker(store, 3);
  onTestFinished(() => worker.stop(0));
  return worker;
}

const runUntilAborted = async ({ signal, onProgress }: JobControl) => {
  onProgress({ message: "Fitting", fraction: 0.5 });
  await once(signal, "abort");
  signal.throwIfAborted();
};
const waitForProgress = (id: string) =>
  vi.waitFor(async () => {
    expect(await store.jobs.waitForJob(id, 0)).toMatchObject({
      progressMessage: "Fitting",
      progressFraction: 0.5,
    });
  }, 30_000);

test("each job commits once, with its output", async () => {
  const definition = defineJob("plain");
  const ids = await Promise.all(Array.from({ length: 10 }, () => enqueueJob(definition)));
  startWorker();
  for (const id of ids) {
    expect(await store.jobs.waitForJob(id)).toMatchObject({ state: "succeeded", output: { by: "operator" } });
    expect(await listNotes(id)).toEqual(["committed"]);
  }
});

test("a job whose transaction rolls back never existed", async () => {
  const attempt = store.transaction(async (tx) => {
    await store.jobs.enqueue(tx, defineJob("rolled-back"), [], OPERATOR);
    throw new Error("forced rollback");
  });
  await expect(attempt).rejects.toThrow("forced rollback");
  expect(await store.transaction((tx) => store.jobs.dispatcher.claimJob(tx))).toBeNull();
});

test("an expected error is exposed, an internal one is masked, and neither leaves a write or an upload", async () => {
  const upload = await store.uploads.save("scores.csv", [Buffer.from("names")]);
  const rejected = await enqueueJob(
    defineJob("refused", () => Promise.reject(new ChalklineError("INVALID_INPUT", "Line 7 has no score."))),
    [upload.id],
  );
  const buggy = await enqueueJob(defineJob("buggy", undefined, () => expect.fail("student 1234567")));
  await store.jobs.deleteUnusedUploads([upload.id]);
  expect(await store.uploads.find(upload.id)).toEqual(upload);
  const worker = startWorker();

  expect(await store.jobs.waitForJob(rejected)).toMatchObject({
    errorCode: "INVALID_INPUT",
    errorMessage: "Line 7 has no score.",
  });
  expect((await store.jobs.waitForJob(buggy)).errorMessage).toMatch(/^The job failed unexpectedly/);
  expect([await listNotes(rejected), await listNotes(buggy)]).toEqual([["failed"], ["failed"]]);
  await worker.stop(10_000);
  await expect(store.uploads.find(upload.id)).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test("a running job shows its progress, and cancelling stops its work", async () => {
  const stopped = vi.fn();
  const id = await enqueueJob(defineJob("slow", (context) => runUntilAborted(context).finally(stopped)));
  startWorker();
  await waitForProgress(id);
  expect((await store.jobs.cancel(id)).state).toBe("cancelled");
  await store.jobs.cancel(id);
  await vi.waitFor(() => expect(stopped).toHaveBeenCalled(), 30_000);
  expect(await listNotes(id)).toEqual(["cancelled"]);
});

test("a worker that shuts down requeues its job", async () => {
  const id = await enqueueJob(defineJob("handed-on", runUntilAborted));
  const first = startWorker();
  await waitForProgress(id);
  await first.stop(0);
  expect(await store.jobs.waitForJob(id, 0)).toMatchObject({ state: "queued", interruptions: 0 });
  defineJob("handed-on");
  startWorker();
  await store.jobs.waitForJob(id);
  expect(await listNotes(id)).toEqual(["committed"]);
});

/** Backdates the job's last heartbeat past the timeout, and claims the job once pg-boss has released it. */
async function reclaimAfterHeartbeatTimeout(id: string) {
  await store.db.$executeRaw`
    UPDATE pgboss.job SET heartbeat_on = heartbeat_on - interval '16 s' WHERE id = ${id}::uuid`;
  return vi.waitUntil(() => {
    store.jobs.dispatcher.expireStaleClaims();
    return claimJob(store);
  }, 30_000);
}

test("an attempt whose claim expired can neither send a heartbeat nor commit", async () => {
  const id = await enqueueJob(
    defineJob("contested", ({ commitStep }) => commitStep((tx) => insertNote(tx, id, "step"))),
  );
  const stale = (await claimJob(store))!;
  expect(await claimJob(store)).toBeNull();
  const fresh = await reclaimAfterHeartbeatTimeout(id);
  expect(fresh.job.interruptions).toBe(1);
  expect(await store.jobs.dispatcher.sendHeartbeat(stale.attempt)).toBe(false);
  expect(await store.jobs.dispatcher.sendHeartbeat(fresh.attempt)).toBe(true);

  await attemptJob(store, stale, new AbortController());
  await store.jobs.endJob(stale.job, stale.attempt, async (tx) => {
    await insertNote(tx, id, "stale");
    return { state: "succeeded" };
  });
  expect(await listNotes(id)).toEqual([]);
  await attemptJob(store, fresh, new AbortController());
  expect(await listNotes(id)).toEqual(["step", "committed"]);
});

test("a job fails after its fourth interruption", async () => {
  const work = vi.fn();
  const id = await enqueueJob(defineJob("crashing", work));
  for (let interruptions = 0; interruptions < 4; interruptions++) {
    const { job, attempt } = (await claimJob(store))!;
    expect(job.interruptions).toBe(interruptions);
    await store.transaction((tx) => store.jobs.dispatcher.releaseJob(tx, attempt));
  }
  startWorker();
  expect(await store.jobs.waitForJob(id)).toMatchObject({
    errorCode: "UNAVAILABLE",
    errorMessage: expect.stringContaining("interrupted 4 times"),
  });
  expect(await listNotes(id)).toEqual(["failed"]);
  expect(work).not.toHaveBeenCalled();
});

test("an embedded store's worker resumes an abandoned job with no heartbeat timeout", async ({ skip }) => {
  skip(!store.embedded);
  const id = await enqueueJob(defineJob("abandoned"));
  await claimJob(store);
  await store.db.$executeRaw`UPDATE pgboss.job SET heartbeat_seconds = NULL WHERE id = ${id}::uuid`;
  startWorker();
  expect(await store.jobs.waitForJob(id, 30_000)).toMatchObject({ state: "succeeded", interruptions: 1 });
});

test.each([
  [1, { state: "succeeded", interruptions: 1 }],
  [Infinity, { state: "failed", interruptions: 4, errorCode: "UNAVAILABLE" }],
])("a job whose subprocess is killed %d times starts over, up to a limit", async (killCount, expected) => {
  let attemptCount = 0;
  const id = await enqueueJob(
    defineJob("killed", () => ++attemptCount <= killCount && Promise.reject(new SubprocessKilledError())),
  );
  startWorker();
  expect(await store.jobs.waitForJob(id)).toMatchObject(expected);
});
