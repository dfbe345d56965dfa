import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createTestLocation } from "../../../testing/store.ts";
import { openPglite } from "./pglite.ts";

const syncedInodes = vi.hoisted(() => [] as number[]);

vi.mock(import("node:fs"), async (importOriginal) => {
  const fs = await importOriginal();
  return {
    ...fs,
    fsyncSync(descriptor) {
      syncedInodes.push(fs.fstatSync(descriptor).ino);
      fs.fsyncSync(descriptor);
    },
  };
});

// The fsync hook depends on PGlite's internals, so an upgrade could silently turn it off.
test("a commit flushes the write-ahead log to the disk before it returns", async () => {
  const location = await createTestLocation(null);
  const path = join(location.directory, "database");
  const database = await openPglite(path, expect.fail);
  onTestFinished(() => database.close().finally(location.remove));
  await database.exec("CREATE TABLE sample (n int); BEGIN; INSERT INTO sample VALUES (1)");

  syncedInodes.length = 0;
  await database.exec("COMMIT");

  const flushed = [...syncedInodes];
  const { rows } = await database.query<{ name: string }>(
    "SELECT pg_walfile_name(pg_current_wal_lsn()) AS name",
  );
  expect(flushed).toEqual([statSync(join(path, "pg_wal", rows[0].name)).ino]);
});
