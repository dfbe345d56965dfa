// Keep the static imports small: a command that finds a running server must not load the server's code.
import { setTimeout as sleep } from "node:timers/promises";
import {
  createStoreInUseError,
  type StoreClaim,
  type StoreLocation,
  tryClaimStore,
} from "../platform/store/location.ts";
import type { StoreSession } from "./in-process-session.ts";
import type { StoreClient } from "./operator-api/client.ts";
import { probeRunningServer, removeEndpointFile } from "./operator-api/endpoint-file.ts";

export type { StoreClient, StoreLocation };

const RETRY_MILLISECONDS = 40;
const RETRIES_BEFORE_NOTIFYING = 100;

/** Claims the store, or connects to the server that holds it. Retries while another command holds the lock. */
async function acquireStoreOrClient(
  location: StoreLocation,
  onWait?: () => void,
): Promise<{ claim: StoreClaim } | { client: StoreClient }> {
  for (let retries = 0; ; retries++) {
    const claim = await tryClaimStore(location);
    if (claim?.thread) await removeEndpointFile(claim.directory);
    if (claim) return { claim };
    const client = await probeRunningServer(location.directory);
    if (client) return { client };
    if (retries === RETRIES_BEFORE_NOTIFYING) onWait?.();
    await sleep(RETRY_MILLISECONDS);
  }
}

/** Claims the store. Throws `CONFLICT` if a running server holds its embedded database. */
export async function claimStore(location: StoreLocation, onWait?: () => void): Promise<StoreClaim> {
  const acquired = await acquireStoreOrClient(location, onWait);
  if ("claim" in acquired) return acquired.claim;
  throw createStoreInUseError(location);
}

/** Opens an operator session, on the store's running server or else on an in-process one. */
export async function openStoreSession(location: StoreLocation, onWait?: () => void): Promise<StoreSession> {
  const acquired = await acquireStoreOrClient(location, onWait);
  if ("claim" in acquired)
    return (await import("./in-process-session.ts")).openInProcessSession(acquired.claim);
  const { client } = acquired;
  return { client, interrupt: async () => {}, close: () => client.discardUploads().catch(() => {}) };
}
