import { rm } from "node:fs/promises";
import { join } from "node:path";
import { listNamesOlderThan, PARTIAL_SUFFIX } from "../files/durable-files.ts";
import { hasRecentQuery } from "../scheduling/user-scheduler.ts";
import type { Store } from "./store.ts";

const INTERVAL_MILLISECONDS = 30_000;
/** Requests wait for the embedded database's maintenance, so it is postponed for this long while users are active. */
const MAX_POSTPONEMENT_MILLISECONDS = 5 * 60_000;
const ORPHAN_AGE_MILLISECONDS = 2 * 3_600_000;
const CHECKPOINT_BYTES = 32 * 2 ** 20;

/** Deletes unused uploads and partial files. Another process may still be using a recent file. */
export async function deleteOrphanedFiles(
  store: Store,
  minAgeMilliseconds = ORPHAN_AGE_MILLISECONDS,
): Promise<void> {
  const before = new Date(Date.now() - minAgeMilliseconds);
  await store.jobs.deleteUnusedUploads(await store.uploads.listIdsOlderThan(before));
  for (const name of await listNamesOlderThan(store.directory, before)) {
    if (name.endsWith(PARTIAL_SUFFIX))
      await rm(join(store.directory, name), { recursive: true, force: true });
  }
}

/** The embedded database has no background processes, so it needs explicit vacuums and WAL checkpoints. */
export async function maintainEmbeddedDatabase({ db }: Store): Promise<void> {
  // Every request waits for a vacuum, so a table that has only grown is just analysed.
  const changed = await db.$queryRaw<{ name: string; needsVacuum: boolean }[]>`
    SELECT relid::regclass::text AS name, n_dead_tup > threshold AS "needsVacuum"
    FROM pg_stat_user_tables, LATERAL (SELECT 1000 + n_live_tup / 5 AS threshold) limits
    WHERE greatest(n_mod_since_analyze, n_dead_tup) > threshold`;
  for (const { name, needsVacuum } of changed)
    await db.$executeRawUnsafe(`${needsVacuum ? "VACUUM " : ""}ANALYZE ${name}`);
  const overdue = await db.$queryRaw<unknown[]>`
    SELECT 1 AS due FROM pg_control_checkpoint() WHERE pg_current_wal_lsn() - redo_lsn > ${CHECKPOINT_BYTES}`;
  if (overdue.length > 0) await db.$executeRaw`CHECKPOINT`;
}

/** Runs maintenance every `INTERVAL_MILLISECONDS`, until the returned function is called. */
export function startMaintenance(store: Store): () => Promise<void> {
  let deadline = performance.now() + MAX_POSTPONEMENT_MILLISECONDS;
  const runMaintenance = async (): Promise<void> => {
    await deleteOrphanedFiles(store);
    if (!store.embedded || (hasRecentQuery() && performance.now() < deadline)) return;
    await maintainEmbeddedDatabase(store);
    deadline = performance.now() + MAX_POSTPONEMENT_MILLISECONDS;
  };
  let latest = Promise.resolve();
  const timer = setInterval(() => {
    latest = latest
      .then(runMaintenance)
      .catch((error: unknown) => store.log.warn({ err: error }, "housekeeping failed"));
  }, INTERVAL_MILLISECONDS);
  return () => {
    clearInterval(timer);
    return latest;
  };
}
