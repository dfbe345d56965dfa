import { cp, readdir, rename, stat } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createTestLocation, type TestLocation } from "../../testing/store.ts";
import { maintainEmbeddedDatabase } from "./maintenance.ts";
import { openStore } from "./open.ts";
import type { Store } from "./store.ts";

let location: TestLocation;
let store: Store;
beforeAll(async () => {
  location = await createTestLocation();
  store = await openStore(location);
});
afterAll(() => location.remove());

test("keys and files have owner-only permissions", async () => {
  await store.columns.write(await store.columns.createKey(), Buffer.from("scores"));
  await store.uploads.save("scores.csv", [Buffer.from("scores")]);
  const names = await readdir(location.directory, { recursive: true });
  const secret = names.filter((name) => !name.startsWith("database/"));
  expect(secret.length).toBeGreaterThan(10);
  for (const name of secret) {
    expect((await stat(join(location.directory, name))).mode & 0o077, name).toBe(0);
  }
});

test("an embedded store opens once at a time", async ({ skip }) => {
  skip(!store.embedded);
  await expect(openStore(location)).rejects.toThrow("Another process has the store");
});

test("maintenance gives the embedded database statistics and checkpoints", async ({ skip }) => {
  skip(!store.embedded);
  const { db } = store;
  await db.$executeRaw`CREATE TABLE sample AS SELECT repeat('x', 1000) FROM generate_series(1, 40000)`;
  await maintainEmbeddedDatabase(store);
  expect(await db.$queryRaw`SELECT reltuples FROM pg_class WHERE relname = 'sample'`).toEqual([
    { reltuples: 40000 },
  ]);
  const [{ bytes: walBytesSinceCheckpoint }] = await db.$queryRaw<{ bytes: number }[]>`
    SELECT (pg_current_wal_lsn() - redo_lsn)::int AS bytes FROM pg_control_checkpoint()`;
  expect(walBytesSinceCheckpoint).toBeLessThan(2 ** 20);
});

test("a store keeps its keys, and rejects a directory without them", async () => {
  const { pseudonym } = store.keys;
  await store.close();
  const keys = join(location.directory, "keys");
  await rename(keys, `${keys}-away`);
  await expect(openStore(location)).rejects.toThrow("does not hold this database's keys");
  await rename(`${keys}-away`, keys);
  store = await openStore(location);
  expect(store.keys.pseudonym).toEqual(pseudonym);
});

test("a store's directory is never paired with a second database", async () => {
  const { directory, databaseUrl } = location;
  const otherKind = { directory, databaseUrl: databaseUrl ? undefined : "postgresql://" };
  await expect(openStore(otherKind)).rejects.toThrow(databaseUrl ? "Set DATABASE_URL" : "Unset it");

  const empty = await createTestLocation();
  onTestFinished(empty.remove);
  await cp(join(directory, "store.json"), join(empty.directory, "store.json"));
  await expect(openStore(empty)).rejects.toThrow("The database is empty");
});

test("a wrong DATABASE_URL is named as the cause", async ({ skip }) => {
  skip(store.embedded);
  const databaseUrl = `${location.databaseUrl}_typo`;
  await expect(openStore({ ...location, databaseUrl })).rejects.toThrow(
    /DATABASE_URL: database .* does not exist/,
  );
});

test("a store from a later version is rejected", async () => {
  await store.db.$executeRaw`
    INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('later', 'unknown', '9999_later')`;
  await store.close();
  await expect(openStore(location)).rejects.toThrow("its migration 9999_later is not one of this version's");
});
