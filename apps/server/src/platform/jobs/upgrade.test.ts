import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { PgBoss } from "pg-boss";
import { expect, onTestFinished, test } from "vitest";
import { createTestLocation } from "../../testing/store.ts";
import { MIGRATIONS } from "../database/generated/migrations.ts";
import { applyMigrations } from "../database/migrate.ts";
import { openPool, withConnection } from "../database/pool.ts";
import { type StoreLocation, tryClaimStore } from "../store/location.ts";
import { openStore } from "../store/open.ts";
import { JobWorker } from "./worker.ts";

/** Writes one running and one queued job as version 0.1.0 did, and returns their ids. */
async function writeReleasedJobs(location: StoreLocation) {
  await rm(join(location.directory, "database"), { recursive: true, force: true });
  const claim = (await tryClaimStore(location))!;
  const pool = openPool(claim);
  await withConnection(pool, (connection) => applyMigrations(connection, MIGRATIONS.slice(0, 2)));
  const db = { executeSql: (text: string, values?: unknown[]) => pool.query(text, values) };
  const boss = await new PgBoss({ db, supervise: false, schedule: false, registerInstance: false }).start();
  await boss.createQueue("jobs");
  const ids = [randomUUID(), randomUUID()];
  for (const [index, id] of ids.entries()) {
    await boss.send("jobs", {}, { id, retryLimit: 1_000_000 });
    if (index === 0) await boss.fetch("jobs");
    await pool.query(
      `INSERT INTO "Job" (id, kind, state, lease, input, "requesterId", requester)
       VALUES ($1, 'echo', $2, $3, $4, 'operator', '{}')`,
      [id, ...(index === 0 ? ["running", randomUUID()] : ["queued", null]), index],
    );
  }
  await pool.query("UPDATE pgboss.job SET heartbeat_on = heartbeat_on - interval '16 s'");
  await boss.stop({ graceful: false });
  await pool.end().finally(claim.release);
  return ids;
}

test("the unfinished jobs of a 0.1.0 store run after the upgrade", async () => {
  const location = await createTestLocation();
  const ids = await writeReleasedJobs(location);
  const store = await openStore(location);
  store.jobs.registerDefinitions([
    {
      kind: "echo",
      perform:
        async ({ input }) =>
        async () => ({ input }),
    },
  ]);
  expect(await store.db.$queryRaw`SELECT DISTINCT heartbeat_seconds FROM pgboss.job`).toEqual([
    { heartbeat_seconds: 15 },
  ]);
  const worker = new JobWorker(store, 1);
  onTestFinished(() => worker.stop(0).finally(store.close).finally(location.remove));
  expect(await Promise.all(ids.map((id) => store.jobs.waitForJob(id, 60_000)))).toMatchObject([
    { state: "succeeded", output: { input: 0 }, interruptions: 1 },
    { state: "succeeded", output: { input: 1 }, interruptions: 0 },
  ]);
});
