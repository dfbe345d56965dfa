import { createReadStream, existsSync } from "node:fs";
import { readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { ChalklineError } from "@chalkline/estimation/internal";
import pg from "pg";
import { getAuditLog } from "../../core/audit/log.ts";
import { OPERATOR } from "../../core/identity/viewer.ts";
import { copyIn } from "../../platform/database/copy.ts";
import { applyMigrations, resolveKnownMigrations } from "../../platform/database/migrate.ts";
import { openPool, withConnection } from "../../platform/database/pool.ts";
import { ignoreMissingFile, PARTIAL_SUFFIX, syncPath } from "../../platform/files/durable-files.ts";
import { toStoreOpenError } from "../../platform/runtime/errors.ts";
import { hasStoreIdentity } from "../../platform/store/keys.ts";
import type { StoreClaim } from "../../platform/store/location.ts";
import { openClaimedStore } from "../../platform/store/open.ts";
import {
  createInvalidBackupError,
  type Manifest,
  MANIFEST_NAME,
  manifestSchema,
  STORE_DIRECTORIES,
  unpackArchive,
} from "./archive.ts";
import { type Table, loadWithoutConstraints } from "./tables.ts";

const BATCH_BYTES = 16 * 2 ** 20;

async function requireEmptyStore(connection: pg.ClientBase, directory: string): Promise<void> {
  const hasFiles = STORE_DIRECTORIES.some((subdirectory) => existsSync(join(directory, subdirectory)));
  if (!hasFiles && !(await hasStoreIdentity(connection))) return;
  const occupiedLocation = hasFiles ? directory : "The database";
  throw new ChalklineError("CONFLICT", `${occupiedLocation} already holds a store. Restore into a new one.`);
}

async function loadTable(connection: pg.ClientBase, { name, columns }: Table, path: string): Promise<void> {
  // Migrations put first rows into some tables.
  await connection.query(`DELETE FROM ${pg.escapeIdentifier(name)}`);
  let unsent = Buffer.alloc(0);
  for await (const chunk of createReadStream(path, { highWaterMark: BATCH_BYTES })) {
    unsent = Buffer.concat([unsent, chunk as Buffer]);
    const end = unsent.lastIndexOf("\n") + 1;
    await copyIn(connection, name, columns, unsent.subarray(0, end));
    unsent = unsent.subarray(end);
  }
}

async function readManifest(file: string, unpacked: string): Promise<Manifest> {
  try {
    return manifestSchema.parse(JSON.parse(await readFile(join(unpacked, MANIFEST_NAME), "utf8")));
  } catch (error) {
    throw createInvalidBackupError(file, error);
  }
}

/** Rebuilds the store as the version that wrote the backup had it. The files go in last, just before the commit. */
async function rebuildStore(connection: pg.ClientBase, file: string, directory: string): Promise<Manifest> {
  await requireEmptyStore(connection, directory);
  const unpacked = join(directory, `restore${PARTIAL_SUFFIX}`);
  const removeUnpacked = (): Promise<void> => rm(unpacked, { recursive: true, force: true });
  try {
    await removeUnpacked();
    await unpackArchive(file, unpacked);
    const manifest = await readManifest(file, unpacked);
    await applyMigrations(connection, resolveKnownMigrations(manifest.migrations));
    await connection.query("BEGIN");
    await loadWithoutConstraints(connection, async () => {
      for (const table of manifest.tables)
        await loadTable(connection, table, join(unpacked, "tables", table.name));
    });
    for (const subdirectory of STORE_DIRECTORIES)
      await ignoreMissingFile(rename(join(unpacked, subdirectory), join(directory, subdirectory)));
    await syncPath(directory);
    await connection.query("COMMIT; ANALYZE");
    return manifest;
  } finally {
    await removeUnpacked();
  }
}

/** Fills an empty store, embedded or not, from a backup of either kind, and upgrades it to this version. */
export async function restoreBackup(claim: StoreClaim, file: string): Promise<Manifest> {
  const pool = openPool(claim);
  const manifest = await withConnection(pool, (connection) => rebuildStore(connection, file, claim.directory))
    .finally(() => pool.end())
    .catch(async (error: unknown) => {
      await claim.release();
      throw toStoreOpenError(error);
    });

  const store = await openClaimedStore(claim);
  await store
    .transaction(async (tx) => {
      await store.jobs.requeueUnfinished(tx);
      await getAuditLog(store).append(tx, OPERATOR, { action: "store.restored" });
    })
    .finally(() => store.close());
  return manifest;
}
