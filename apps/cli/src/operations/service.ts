import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { ChalklineError } from "@chalkline/estimation/internal";
import type { Service, ServiceSettings, Store } from "@chalkline/server";
import { claimStore } from "@chalkline/server/store-session";
import { reportWaiting, getStoreLocation } from "../store/options.ts";
import type { ServiceFlags } from "./service-options.ts";

/** From `apps/cli/dist`, where this code runs. */
const PORTAL_DIRECTORY = join(import.meta.dirname, "../../portal");

async function readOidcSettings(file: string): Promise<ServiceSettings["oidc"]> {
  const { oidcSettingsSchema } = await import("@chalkline/server");
  const throwInvalidSettings = (cause: string): never => {
    throw new ChalklineError("INVALID_SETTINGS", `${file}: ${cause}`);
  };
  const content = await readFile(file, "utf8")
    .then((text): unknown => JSON.parse(text))
    .catch((error: Error) => throwInvalidSettings(error.message));
  const { data, error } = oidcSettingsSchema.safeParse(content);
  if (error)
    return throwInvalidSettings(
      error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; "),
    );
  return { ...data, clientSecret: process.env.CHALKLINE_OIDC_CLIENT_SECRET };
}

/** A second signal ends the process at once, which is always safe. */
function waitForStopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve();
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
  });
}

/** Runs a server or a worker until it is signalled to stop. `onReady` is called once it accepts requests. */
export async function runService(
  flags: ServiceFlags,
  onReady: (service: Service, store: Store) => Promise<void> | void,
  logLevel: "info" | "warn" = "info",
): Promise<void> {
  // graphql checks every type for a second copy of itself in any other mode.
  process.env.NODE_ENV = "production";
  const oidc = flags.oidc === undefined ? undefined : await readOidcSettings(flags.oidc);
  const claim = await claimStore(getStoreLocation(flags), reportWaiting);
  const { createLog, openClaimedStore, startService } = await import("@chalkline/server");
  await using resources = new AsyncDisposableStack();
  const store = await openClaimedStore(claim, createLog(logLevel));
  resources.defer(() => store.close());
  const service = await startService(store, { ...flags, oidc, portalDirectory: PORTAL_DIRECTORY });
  resources.defer(() => service.close());
  const stopped = waitForStopSignal();
  store.log.info({ url: service.url, metricsUrl: service.metricsUrl, embedded: store.embedded }, "started");
  await Promise.race([stopped, Promise.try(onReady, service, store).then(() => stopped)]);
  store.log.info("shutting down");
}
