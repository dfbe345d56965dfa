import { ChalklineError } from "@chalkline/estimation/internal";
import { PrismaPg } from "@prisma/adapter-pg";
import type { Logger } from "pino";
import { Dispatcher } from "../jobs/dispatcher.ts";
import { JobQueue } from "../jobs/queue.ts";
import { ColumnFiles } from "../files/column-files.ts";
import { writeStoreManifest } from "./manifest.ts";
import { toStoreOpenError } from "../runtime/errors.ts";
import { hasStoreIdentity, openKeys } from "./keys.ts";
import { type StoreClaim, createStoreInUseError, type StoreLocation, tryClaimStore } from "./location.ts";
import { createLog } from "../runtime/logger.ts";
import { applyMigrations } from "../database/migrate.ts";
import { openPool, withConnection } from "../database/pool.ts";
import { PrismaClient } from "../database/prisma.ts";
import { scheduleTransaction } from "../scheduling/request-scope.ts";
import type { Store } from "./store.ts";
import { Uploads } from "../files/uploads.ts";

/** Prisma's defaults of 2 and 5 seconds are too short to store a state. The pool has its own limit on waiting. */
const TRANSACTION_LIMITS = { maxWait: 150_000, timeout: 3_600_000 };

export async function openStore(location: StoreLocation, log?: Logger): Promise<Store> {
  const claim = await tryClaimStore(location);
  if (!claim) throw createStoreInUseError(location);
  return openClaimedStore(claim, log);
}

/** Migrates the database and creates a new store's keys. Closing the store releases `claim`. */
export async function openClaimedStore(claim: StoreClaim, log: Logger = createLog("error")): Promise<Store> {
  const { directory } = claim;
  const pool = openPool(claim);
  const dispatcher = new Dispatcher(pool, log);
  const close = (): Promise<void> =>
    dispatcher
      .stop()
      .finally(() => pool.end())
      .finally(() => claim.release());
  try {
    await claim.thread?.ready;
    if (claim.established && !(await withConnection(pool, hasStoreIdentity))) {
      throw new ChalklineError("CONFLICT", `The database is empty, but ${directory} belongs to one in use.`);
    }
    await withConnection(pool, applyMigrations);
    await dispatcher.start();
    const keys = await openKeys(directory, pool);
    if (!claim.established) await writeStoreManifest(directory, claim.thread ? "embedded" : "server");
    const db = new PrismaClient({ adapter: new PrismaPg(pool), transactionOptions: TRANSACTION_LIMITS });
    const store: Store = {
      directory,
      embedded: claim.thread !== null,
      db,
      columns: new ColumnFiles(directory),
      keys,
      uploads: new Uploads(directory),
      jobs: new JobQueue(() => store, dispatcher),
      log,
      transaction: (work) => scheduleTransaction((scheduledWork) => db.$transaction(scheduledWork), work),
      close: () => db.$disconnect().finally(close),
    };
    return store;
  } catch (error) {
    await close();
    throw toStoreOpenError(error);
  }
}
