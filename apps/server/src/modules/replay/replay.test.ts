import { fitModel } from "@chalkline/estimation/internal";
import { computeRunDigests } from "@chalkline/ledger/internal";
import { afterAll, beforeAll, expect, it } from "vitest";
import { WORKER } from "../../core/audit/actor.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import { resignLog, findAuditProblem, executeWithoutTriggers } from "../../testing/tamper.ts";
import { District, panel } from "../../testing/district.ts";

let district: District;
beforeAll(async () => void (district = await District.start()));
afterAll(() => district.app.close());

async function replay(id: string) {
  const fields = "matches exact message loggedDigest recomputedDigest largestDifference { path size }";
  return (await district.app.operator.request(`mutation { replayRun(id: "${id}") { ${fields} } }`)).replayRun;
}

it("gives the logged digest again, for a model and for a study of it, and logs that", async () => {
  const runId = await district.runModel("teacher-year");
  for (const id of [runId, await district.runStudy("stability", {}, [runId])]) {
    const { digest } = (await district.app.operator.request(`{ run(id: "${id}") { digest } }`)).run;
    expect(await replay(id)).toMatchObject({
      matches: true,
      exact: true,
      recomputedDigest: digest,
      largestDifference: null,
    });
  }
  const replays = (await district.listEvents()).filter(({ event }) => event.action.endsWith(".replayed"));
  expect(replays.map(({ event }) => event.matches)).toEqual([true, true]);
});

/** Stores and logs a run as an older engine would have, whose estimates differ by `shifts` (keyed by position). */
async function storeShiftedRun(shifts: Map<number, number>) {
  const { store, operator } = district.app;
  const runId = await district.runModel("teacher-hlm");
  const { index, event } = (await district.listEvents()).findLast(
    ({ event }) => event.action === "run.finished",
  );

  const fitted = fitModel("teacher-hlm", panel, { subject: "math" });
  const estimates = fitted.run.result.estimates.map((row, i) => ({
    ...row,
    estimate: row.estimate! + (shifts.get(i) ?? 0),
  }));
  const { resultDigest } = computeRunDigests(
    { ...fitted.run, result: { ...fitted.run.result, estimates } },
    panel,
  );
  await executeWithoutTriggers(
    store,
    ...[...shifts.keys()].map(
      (i) =>
        `UPDATE "Estimate" SET estimate = ${estimates[i].estimate} WHERE "runId" = '${runId}' AND position = ${i}`,
    ),
    `DELETE FROM "AuditEntry" WHERE index >= ${index}`,
  );
  await resignLog(store);
  await getAuditLog(store).record(WORKER, { ...event, resultDigest, engineVersion: "0.0.1" });
  expect(await findAuditProblem(operator)).toBeNull();
  return runId;
}

it("accepts an older engine's rounding error, and reports it", async () => {
  expect(await replay(await storeShiftedRun(new Map([[3, 1e-12]])))).toMatchObject({
    matches: true,
    exact: false,
    message: expect.stringMatching(/match within 1e-9/),
    largestDifference: { path: "estimates.3.estimate" },
  });
});

it("reports the largest difference from what an older engine stored", async () => {
  const runId = await storeShiftedRun(
    new Map([
      [3, 1e-6],
      [8, -2e-4],
    ]),
  );
  expect(await replay(runId)).toMatchObject({
    matches: false,
    message: expect.stringMatching(
      /gives other results than engine 0\.0\.1 did. The largest difference is 0\.000200/,
    ),
    largestDifference: { path: "estimates.8.estimate", size: expect.closeTo(2e-4, 12) },
  });
});
