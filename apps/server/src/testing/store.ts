import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, mkdtemp, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { MIGRATIONS } from "../platform/database/generated/migrations.ts";
import type { StoreLocation } from "../platform/store/location.ts";
import { createLog } from "../platform/runtime/logger.ts";
import { openStore } from "../platform/store/open.ts";
import type { Store } from "../platform/store/store.ts";

export interface TestLocation extends StoreLocation {
  remove(): Promise<void>;
}

/** Making a cluster takes seconds and copying one does not, so tests share a migrated, empty one. */
async function getTemplateDatabase() {
  const version = createHash("sha256").update(JSON.stringify(MIGRATIONS)).digest("hex").slice(0, 16);
  const template = join(tmpdir(), `chalkline-template-${process.getuid?.()}-${version}`);
  if (existsSync(template)) return template;
  const directory = await mkdtemp(join(tmpdir(), "chalkline-test-"));
  const store = await openStore({ directory });
  await store.db.storeIdentity.deleteMany();
  await store.close();
  // Another test file may have created the template first.
  await rename(join(directory, "database"), template).catch(() => {});
  await rm(directory, { recursive: true });
  return template;
}

async function executeOnServer(serverUrl: string, statement: string) {
  const client = new pg.Client(serverUrl);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** An empty store location: a new database on the server if there is one, or else an embedded one. */
export async function createTestLocation(
  serverUrl: string | null = process.env.TEST_DATABASE_URL ?? null,
): Promise<TestLocation> {
  const directory = await mkdtemp(join(tmpdir(), "chalkline-test-"));
  const removeDirectory = () => rm(directory, { recursive: true, force: true });
  if (!serverUrl) {
    await cp(await getTemplateDatabase(), join(directory, "database"), { recursive: true });
    return { directory, remove: removeDirectory };
  }
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await executeOnServer(serverUrl, `CREATE DATABASE ${name}`);
  return {
    directory,
    databaseUrl: Object.assign(new URL(serverUrl), { pathname: name }).href,
    remove: () => executeOnServer(serverUrl, `DROP DATABASE ${name} WITH (FORCE)`).finally(removeDirectory),
  };
}

/** A new, empty store, which closing deletes. */
export async function openTestStore(): Promise<Store> {
  const location = await createTestLocation();
  const store = await openStore(location, createLog("error"));
  const { close } = store;
  return Object.assign(store, { close: () => close().finally(location.remove) });
}
