import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { readdir, rm, writeFile } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import type { Writable } from "node:stream";
import type pg from "pg";
import { getAuditLog } from "../../core/audit/log.ts";
import { OPERATOR } from "../../core/identity/viewer.ts";
import { getConnection } from "../../platform/database/connection.ts";
import { copyOut } from "../../platform/database/copy.ts";
import { listAppliedMigrations } from "../../platform/database/migrate.ts";
import { ignoreMissingFile, makeDirectory, PARTIAL_SUFFIX } from "../../platform/files/durable-files.ts";
import type { Store } from "../../platform/store/store.ts";
import {
  type ArchiveEntry,
  type Manifest,
  MANIFEST_NAME,
  packArchive,
  STORE_DIRECTORIES,
} from "./archive.ts";
import { listTables, type Table } from "./tables.ts";

const BUFFER_BYTES = 2 ** 20;

/** Writes synchronously, which applies backpressure to the database when the disk is slower. */
async function dumpTable(connection: pg.ClientBase, { name, columns }: Table, path: string): Promise<void> {
  let rows: Buffer[] = [];
  let bytes = 0;
  let failure: Error | undefined;
  const flush = (): void => {
    try {
      if (!failure) appendFileSync(path, Buffer.concat(rows));
    } catch (error) {
      failure = error as Error;
    }
    [rows, bytes] = [[], 0];
  };
  await copyOut(connection, name, columns, (row) => {
    rows.push(Buffer.from(row));
    if ((bytes += row.length) >= BUFFER_BYTES) flush();
  });
  flush();
  if (failure) throw failure;
}

/** Dumps every table from one repeatable-read snapshot. */
function dumpDatabase(store: Store, subdirectory: string): Promise<Manifest> {
  return store.transaction(async (tx) => {
    await tx.$executeRaw`SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY`;
    const connection = await getConnection(tx);
    const tables = await listTables(connection);
    for (const table of tables) await dumpTable(connection, table, join(subdirectory, table.name));
    return {
      format: "chalkline-backup/1",
      createdAt: new Date().toISOString(),
      migrations: await listAppliedMigrations(connection),
      tables,
    };
  });
}

async function listFiles(directory: string, subdirectory: string): Promise<ArchiveEntry[]> {
  const found = await ignoreMissingFile(
    readdir(join(directory, subdirectory), { recursive: true, withFileTypes: true }),
  );
  return (found ?? [])
    .filter((entry) => entry.isFile() && !entry.name.endsWith(PARTIAL_SUFFIX))
    .map((entry) => join(entry.parentPath, entry.name))
    .map((path) => ({ path, name: relative(directory, path).replaceAll(sep, "/") }));
}

/** Files are listed after the tables are read. They are on the disk before a row names them, so none is missed. */
export async function writeBackup(store: Store, destination: Writable): Promise<void> {
  await getAuditLog(store).record(OPERATOR, { action: "store.backed-up" });
  const temporaryDirectory = join(store.directory, randomUUID() + PARTIAL_SUFFIX);
  await makeDirectory(join(temporaryDirectory, "tables"));
  try {
    const manifest = await dumpDatabase(store, join(temporaryDirectory, "tables"));
    await writeFile(join(temporaryDirectory, MANIFEST_NAME), JSON.stringify(manifest, null, 2));
    const entries = [
      { name: MANIFEST_NAME, path: join(temporaryDirectory, MANIFEST_NAME) },
      ...(await listFiles(temporaryDirectory, "tables")),
    ];
    for (const subdirectory of STORE_DIRECTORIES)
      entries.push(...(await listFiles(store.directory, subdirectory)));
    await packArchive(entries, destination);
  } finally {
    await rm(temporaryDirectory, { recursive: true, force: true });
  }
}
