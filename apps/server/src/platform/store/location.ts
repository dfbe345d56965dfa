import { join, resolve } from "node:path";
import { ChalklineError } from "@chalkline/estimation/internal";
import { isEstablished } from "./manifest.ts";
import { makeDirectory } from "../files/durable-files.ts";
import { DatabaseThread } from "../database/embedded/thread.ts";

export interface StoreLocation {
  readonly directory: string;
  /** A PostgreSQL server. Without one, the database is embedded in the directory. */
  readonly databaseUrl?: string;
}

/** Access to a store. If embedded, it holds the directory lock, and the database starts while the server loads. */
export interface StoreClaim extends StoreLocation {
  readonly thread: DatabaseThread | null;
  /** Whether the directory already belongs to a database. */
  readonly established: boolean;
  release(): Promise<void>;
}

/** Null if the store is embedded and another process has it open. */
export async function tryClaimStore(location: StoreLocation): Promise<StoreClaim | null> {
  const directory = resolve(location.directory);
  await makeDirectory(directory).catch((error: NodeJS.ErrnoException) => {
    throw new ChalklineError("INVALID_INPUT", `${directory} cannot hold a store (${error.code}).`);
  });
  const { databaseUrl } = location;
  const established = await isEstablished(directory, databaseUrl ? "server" : "embedded");
  if (databaseUrl) return { directory, databaseUrl, established, thread: null, release: async () => {} };

  // Its native code is not built for every system, and a store on PostgreSQL does not need it.
  const { tryLockDirectory } = await import("../database/embedded/lock.ts");
  const lock = tryLockDirectory(directory);
  if (!lock) return null;
  const thread = new DatabaseThread(join(directory, "database"));
  // Prevents an unhandled rejection before `openClaimedStore` awaits it.
  thread.ready.catch(() => {});
  return { directory, established, thread, release: () => thread.close().finally(lock.release) };
}

export function createStoreInUseError({ directory }: StoreLocation): ChalklineError {
  return new ChalklineError(
    "CONFLICT",
    `Another process has the store in ${resolve(directory)} open. ` +
      "The embedded database serves one process; set DATABASE_URL to run several.",
  );
}
