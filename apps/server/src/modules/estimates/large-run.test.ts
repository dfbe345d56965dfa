import { runModel, simulateDistrict } from "@chalkline/estimation/internal";
import { afterAll, expect, test } from "vitest";
import { SEGMENT_SIZE } from "../../core/access/sorted-positions.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import { OPERATOR } from "../../core/identity/viewer.ts";
import type { JobControl } from "../../platform/jobs/definition.ts";
import { District, loadAllEstimates, SIMULATION } from "../../testing/district.ts";
import { prepareRelease } from "../../testing/release.ts";
import { executeWithoutTriggers, findAuditProblem } from "../../testing/tamper.ts";
import { fetchRelease, readEntries } from "../releases/record.ts";
import { buildRunDraft, computeStoredRowsDigest, insertRun } from "../runs/index.ts";
import { runJob } from "../runs/run-job.ts";

// Enough estimates for several segments, pages and batches.
const simulation = { ...SIMULATION, schools: 64, years: 7 };
const district = await District.start(simulation);
const { app, datasetId } = district;
const { store, operator } = app;
afterAll(() => app.close());
const settings = { subject: "math" };
const { estimates } = runModel("teacher-year", simulateDistrict(simulation).panel, settings).result;
const release = await prepareRelease(operator, datasetId, { models: [{ model: "teacher-year", settings }] });
const runId = release.runs[0].id;

test("filtered, sorted pages of a large run give each row once, in order", async () => {
  const expected = estimates
    .filter(({ estimate }) => estimate !== null && estimate >= -0.2)
    .toSorted(
      (a, b) =>
        (b.year ?? -1) - (a.year ?? -1) || (a.grade ?? 99) - (b.grade ?? 99) || a.students - b.students,
    );
  expect(expected.length).toBeGreaterThan(SEGMENT_SIZE);
  expect(expected.length).toBeLessThan(estimates.length);
  const order = "[{ field: YEAR, direction: DESC }, { field: GRADE }, { field: STUDENTS }]";
  const args = `runId: "${runId}", filter: { minEstimate: -0.2 }, orderBy: ${order}`;
  expect(await loadAllEstimates(operator, args, "unitId estimate", 700)).toEqual(
    expected.map(({ unitId, estimate }) => ({ unitId, estimate })),
  );
});

test("the digest of a run's rows covers every page, and a row that was moved outside them", async () => {
  const [{ rowsDigest }] = readEntries(await fetchRelease(store.db, release.id));
  expect(await computeStoredRowsDigest(store, runId)).toBe(rowsDigest);
  for (const position of [-1, 1e9]) {
    await executeWithoutTriggers(
      store,
      `CREATE TABLE added AS SELECT * FROM "Estimate" WHERE "runId" = '${runId}' AND position = 0`,
      `UPDATE added SET position = ${position}`,
      `INSERT INTO "Estimate" TABLE added`,
      "DROP TABLE added",
    );
    expect(await computeStoredRowsDigest(store, runId)).not.toBe(rowsDigest);
    await executeWithoutTriggers(store, `DELETE FROM "Estimate" WHERE position = ${position}`);
  }
});

/** Records a run whose job no worker claims, and returns a function that attempts it for `maxSteps` commits. */
async function createRunAttempter() {
  const draft = buildRunDraft({ kind: "model", name: "teacher-year", datasetId, settings });
  const input = { id: draft.id, kind: draft.kind };
  const jobId = await store.transaction(async (tx) => {
    const id = await store.jobs.enqueue(tx, runJob, input, OPERATOR, new Date(Date.now() + 86_400_000));
    await getAuditLog(store).append(tx, OPERATOR, (await insertRun(tx, draft, id, OPERATOR)).event);
    return id;
  });
  const attemptRun = (maxSteps: number) => {
    let stepCount = 0;
    const commitStep: JobControl["commitStep"] = async (write) => {
      if (++stepCount > maxSteps) throw new Error("Interrupted");
      await store.transaction(write);
    };
    const { signal } = new AbortController();
    return runJob.perform({ store, jobId, input, requester: OPERATOR, signal, onProgress() {}, commitStep });
  };
  return { id: draft.id, jobId, attemptRun };
}

const countStoredRows = (id: string) => store.db.estimate.count({ where: { runId: id } });
const countListedRows = async (id: string) =>
  (await operator.request(`{ estimates(runId: "${id}") { totalCount } }`)).estimates.totalCount;

test("an interrupted run shows none of its rows, and its next attempt replaces them", async () => {
  const { id, attemptRun } = await createRunAttempter();
  await expect(attemptRun(3)).rejects.toThrow("Interrupted");
  expect(await countStoredRows(id)).toBeGreaterThan(0);
  expect(await countStoredRows(id)).toBeLessThan(estimates.length);
  expect([await countListedRows(id), await findAuditProblem(operator)]).toEqual([0, null]);

  const commit = await attemptRun(Infinity);
  expect(await countListedRows(id)).toBe(0);
  await store.transaction(commit);
  expect([await countListedRows(id), await findAuditProblem(operator)]).toEqual([estimates.length, null]);
});

test("cancelling a run deletes the rows that it had loaded", async () => {
  const { id, jobId, attemptRun } = await createRunAttempter();
  await attemptRun(Infinity);
  expect(await countStoredRows(id)).toBe(await countStoredRows(runId));
  await store.jobs.cancel(jobId);
  expect([await countStoredRows(id), await store.db.stagedRun.count()]).toEqual([0, 0]);
  expect(await store.db.schoolGrowth.count({ where: { runId: id } })).toBe(0);
});
