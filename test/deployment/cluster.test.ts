import { expect, test } from "vitest";
import { StoreClient } from "../../apps/server/src/app/operator-api/client.ts";
import {
  countEstimates,
  countEvents,
  getJob,
  waitForJobOutput,
  MODEL_FLAGS,
  publishRun,
  startImport,
  startRun,
} from "../testing/operations.ts";
import { waitUntil } from "../testing/service.ts";
import { createSite, startSharedPostgres, simulateScores } from "./testing/sites.ts";

const postgres = await startSharedPostgres();
const scores = await simulateScores();

const fetchStatus = async (url: string) => (await fetch(url)).status;

test("servers and a worker that start together share one store", async () => {
  const site = await createSite(postgres.url);
  const worker = site.spawn("worker", "--metrics-port", "0");
  const [first, second] = await Promise.all([site.serve("--jobs", "0"), site.serve("--jobs", "0")]);
  const dataset = await waitForJobOutput(second.admin, startImport(first.admin, scores));
  const run = await waitForJobOutput(first.admin, startRun(second.admin, dataset.id));
  await publishRun(first.admin, run.id);
  expect(worker.output().match(/"job ended"/g)).toHaveLength(2);

  const countReads = () => countEvents(first.admin, { action: "data.read", runId: run.id });
  const before = await countReads();
  await Promise.all(
    Array.from({ length: 200 }, (_, n) => countEstimates([first, second][n % 2].admin, run.id)),
  );
  expect((await countReads()) - before).toBe(200);

  await site.getOutput("user", "add", "reviewer@example.org", "--role", "reviewer");
  await first.admin.request("mutation { rotateSigningKey }");
  const reviewer = new StoreClient(second.url, await site.getOutput("token", "reviewer@example.org"));
  expect(await countEstimates(reviewer, run.id)).toBeGreaterThan(0);
  await first.admin.request(`mutation { removeUser(email: "reviewer@example.org") { id } }`);
  await expect(countEstimates(reviewer, run.id)).rejects.toMatchObject({ code: "UNAUTHENTICATED" });

  const [, metricsUrl] = await worker.waitFor(/"metricsUrl":"([^"]+)"/);
  expect(await (await fetch(`${metricsUrl}/metrics`)).text()).toContain(
    'chalkline_jobs{state="succeeded"} 2',
  );
  await site.getOutput("audit", "verify");

  for (const { status, stderr } of await Promise.all([worker, first, second].map(({ stop }) => stop()))) {
    expect(status).toBe(0);
    for (const line of stderr.trim().split("\n")) expect(JSON.parse(line)).toHaveProperty("msg");
    expect(stderr).not.toMatch(/example\.org|simulated-scores|eyJ/);
  }
});

test.each(["SIGKILL", "SIGCONT"] as const)(
  "a job whose worker falls silent mid-fit, and later gets %s, is finished exactly once by another",
  async (failureMode) => {
    const site = await createSite(postgres.url);
    const { admin } = await site.serve("--jobs", "0");
    const failingWorker = site.spawn("worker");
    const dataset = await waitForJobOutput(admin, startImport(admin, scores));
    const job = await startRun(admin, dataset.id);
    await failingWorker.waitFor(/"kind":"run","msg":"job started"/);
    void failingWorker.signal(failureMode === "SIGKILL" ? failureMode : "SIGSTOP");
    expect((await getJob(admin, job)).state).toBe("RUNNING");

    const replacementWorker = site.spawn("worker");
    const run = await waitForJobOutput(admin, job);
    await replacementWorker.waitFor(/job interrupted[^]*job ended/);
    void failingWorker.signal("SIGCONT");
    await failingWorker.stop();

    const again = await waitForJobOutput(admin, startRun(admin, dataset.id));
    expect(run.digest).toBe(again.digest);
    expect(await countEstimates(admin, run.id)).toBe(await countEstimates(admin, again.id));
    expect(await countEvents(admin, { action: "run.finished", runId: run.id })).toBe(1);
    await site.getOutput("audit", "verify");
  },
);

test("the database can crash in the middle of a run and come back", async () => {
  const site = await createSite(postgres.url);
  const dataset = await site.getJson("import", "--scores", scores);
  const earlier = await site.getJson("run", dataset.id, ...MODEL_FLAGS);
  const { admin, url, waitFor } = await site.serve();
  const job = await startRun(admin, dataset.id);
  await waitFor(new RegExp(`${job}.*job started`));
  await postgres.crash();
  try {
    expect([await fetchStatus(`${url}/healthz`), await fetchStatus(`${url}/readyz`)]).toEqual([200, 503]);
    await expect(countEstimates(admin, earlier.id)).rejects.toMatchObject({ code: "UNAVAILABLE" });
    await expect(site.getOutput("user", "list")).rejects.toThrow("chalkline: The database cannot be reached");
    await waitFor(/job left for recovery/);
  } finally {
    await postgres.start();
  }
  await waitUntil(async () => (await fetchStatus(`${url}/readyz`)) === 200);
  const run = await waitForJobOutput(admin, job);
  expect(run.digest).toBe(earlier.digest);
  expect(await countEvents(admin, { action: "run.finished", runId: run.id })).toBe(1);
  await site.getOutput("audit", "verify");
});

test("a server that is told to stop finishes its job and answers those who wait for it", async () => {
  const site = await createSite(postgres.url);
  const { admin, stop, waitFor } = await site.serve();
  const job = await startImport(admin, scores);
  const waiting = getJob(admin, job, 15);
  await waitFor(/job started/);
  await getJob(admin, job);
  expect((await stop()).status).toBe(0);
  expect((await waiting).state).toBe("SUCCEEDED");
});
