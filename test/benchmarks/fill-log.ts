import { createPrivateKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { AuditEvent } from "@chalkline/ledger/internal";
import { PGlite } from "@electric-sql/pglite";
import { PrismaPGlite } from "pglite-prisma-adapter";
import { getAuditLog } from "../../apps/server/src/core/audit/log.ts";
import { OPERATOR } from "../../apps/server/src/core/identity/viewer.ts";
import { openStore } from "../../apps/server/src/platform/store/open.ts";
import { PrismaClient } from "../../apps/server/src/platform/database/prisma.ts";
import type { Store } from "../../apps/server/src/platform/store/store.ts";
import type { Site } from "../testing/site.ts";

const BATCH_SIZE = 2000;

/** The embedded database's thread starts only from built code, so here it is opened directly. */
async function openForWriting(site: Site) {
  const { directory, databaseUrl } = site.location;
  if (databaseUrl) return openStore(site.location);
  await site.getOutput("user", "add", "reviewer@example.org", "--role", "reviewer");
  const database = await PGlite.create(join(directory, "database"));
  const db = new PrismaClient({
    adapter: new PrismaPGlite(database),
    transactionOptions: { timeout: 600_000 },
  });
  const keys = { checkpoint: createPrivateKey(readFileSync(join(directory, "keys", "checkpoint.pem"))) };
  return { db, keys, close: () => database.close() } as Store;
}

/** Appends `entryCount` entries through the log's own writer. No server may be running on `site`. */
export async function fillLog(site: Site, entryCount: number, buildEvent: (index: number) => AuditEvent) {
  const store = await openForWriting(site);
  for (let start = 0; start < entryCount; start += BATCH_SIZE) {
    const length = Math.min(BATCH_SIZE, entryCount - start);
    const events = Array.from({ length }, (_, offset) => buildEvent(start + offset));
    await store.db.$transaction((tx) => getAuditLog(store).append(tx, OPERATOR, ...events));
  }
  await store.db.$executeRaw`VACUUM ANALYZE "AuditEntry"`;
  await store.close();
}
