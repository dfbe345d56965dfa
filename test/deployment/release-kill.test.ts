// Kills the server inside the transaction of each step of a release, once all but its last rows are written.
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { ACCEPT, loadCountedStudents, submitCorrection } from "../../apps/server/src/testing/dispute.ts";
import { prepareRelease, publishRelease } from "../../apps/server/src/testing/release.ts";
import { startImport, waitForJobOutput } from "../testing/operations.ts";
import { waitUntil } from "../testing/service.ts";
import type { Client } from "../testing/site.ts";
import { createSite, simulateScores, startSharedPostgres } from "./testing/sites.ts";

const PLAN = {
  models: ["teacher-year", "school-year"].map((model) => ({ model, settings: { subject: "math" } })),
};
const TABLES = [
  "Dataset",
  "Run",
  "RunResult",
  "ReleaseResult",
  "PublicationEvent",
  "ReleaseEvent",
  "CorrectionDecision",
];

const postgres = await startSharedPostgres();
const scores = await simulateScores();

test("a kill leaves a release, its publication and an amendment all or nothing", async () => {
  const site = await createSite(postgres.url);
  let server = await site.serve();
  const database = new pg.Client(site.location.databaseUrl);
  await database.connect();
  onTestFinished(() => database.end());

  const countRows = async () => {
    const counts = TABLES.map((table) => `(SELECT count(*)::int FROM "${table}") AS "${table}"`);
    return (await database.query(`SELECT ${counts.join()}`)).rows[0];
  };

  /** Blocks writes to `table`, kills the server once `work` waits for it, and starts another. */
  async function killBeforeWriting(table: string, work: (admin: Client) => Promise<unknown>) {
    const before = await countRows();
    await database.query(`BEGIN; LOCK TABLE "${table}" IN SHARE MODE`);
    const outcome = work(server.admin).then(
      () => "finished",
      () => "interrupted",
    );
    const blocked = `SELECT pid FROM pg_locks WHERE relation = '"${table}"'::regclass AND NOT granted`;
    await waitUntil(async () => (await database.query(blocked)).rowCount === 1);
    const [{ pid }] = (await database.query(blocked)).rows;
    const writes = await database.query(
      "SELECT 1 FROM pg_locks WHERE pid = $1 AND mode = 'RowExclusiveLock' AND granted",
      [pid],
    );
    expect(writes.rowCount).toBeGreaterThan(0);
    await server.kill();
    await database.query("ROLLBACK");
    await waitUntil(
      async () => (await database.query("SELECT 1 FROM pg_locks WHERE pid = $1", [pid])).rowCount === 0,
    );
    expect([await outcome, await countRows()]).toEqual(["interrupted", before]);
    server = await site.serve();
  }

  const dataset = await waitForJobOutput(server.admin, startImport(server.admin, scores));
  await killBeforeWriting("ReleaseResult", (admin) => prepareRelease(admin, dataset.id, PLAN));
  await waitUntil(async () => (await countRows()).ReleaseResult > 0);
  expect(await countRows()).toMatchObject({ Run: 2, RunResult: 2, ReleaseResult: 1, PublicationEvent: 0 });

  const [release] = (await server.admin.request("{ releases { nodes { id runs { id } } } }")).releases.nodes;
  await killBeforeWriting("ReleaseEvent", (admin) => publishRelease(admin, release.id));
  await publishRelease(server.admin, release.id);
  expect(await countRows()).toMatchObject({ PublicationEvent: 2, ReleaseEvent: 1 });

  const { estimates } = await server.admin.request(
    `{ estimates(runId: "${release.runs[0].id}", first: 1) { nodes { id } } }`,
  );
  const [{ studentId, actual }] = await loadCountedStudents(server.admin, estimates.nodes[0].id);
  const change = { kind: "SCORE", studentId, ...actual, score: actual.score + 10 };
  const ids = [await submitCorrection(server.admin, estimates.nodes[0].id, change)];
  await killBeforeWriting("PublicationEvent", (admin) => admin.request(ACCEPT, { ids }));
  await waitUntil(async () => (await countRows()).CorrectionDecision > 0);
  expect(await countRows()).toMatchObject({
    Dataset: 2,
    Run: 4,
    RunResult: 4,
    PublicationEvent: 4,
    CorrectionDecision: 1,
  });
  expect(await site.getJson("audit", "verify")).toMatchObject({ intact: true });
});
