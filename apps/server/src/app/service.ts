import express from "express";
import { recordSite } from "../modules/notices/index.ts";
import { createErrorHandler } from "../platform/http/errors.ts";
import { startListener } from "../platform/http/listen.ts";
import { Monitoring } from "../platform/http/monitoring.ts";
import { JobWorker } from "../platform/jobs/worker.ts";
import { startMaintenance } from "../platform/store/maintenance.ts";
import type { Store } from "../platform/store/store.ts";
import { startApplication } from "./application.ts";
import { createPublicApp } from "./http/public-app.ts";
import type { SiteSettings } from "./http/site-settings.ts";
import { StoreClient } from "./operator-api/client.ts";
import { removeEndpointFile, writeEndpointFile } from "./operator-api/endpoint-file.ts";

/** Under the 30 seconds after which service managers commonly kill a process. */
const GRACE_MILLISECONDS = 20_000;

export interface ServiceSettings extends SiteSettings {
  readonly host: string;
  /** The public port. A worker has none. */
  readonly port?: number;
  /** A port for health checks and metrics alone, which asks for no token. */
  readonly metricsPort?: number;
  /** The number of jobs that this process runs concurrently. */
  readonly jobs: number;
}

export interface Service {
  readonly url: string | null;
  readonly metricsUrl: string | null;
  readonly operator: StoreClient;
  /** Waits up to `graceMilliseconds` for requests and jobs, then requeues unfinished jobs. The store stays open. */
  close(graceMilliseconds?: number): Promise<void>;
}

/** Starts what `serve` and `worker` run. */
export async function startService(store: Store, settings: ServiceSettings): Promise<Service> {
  const { host, port, metricsPort, jobs } = settings;
  const application = await startApplication(store);
  const monitoring = new Monitoring(store);
  const stopCallbacks: ((graceMilliseconds: number) => Promise<void>)[] = [];
  const bindApp = async (app: express.Express, listenPort: number): Promise<string> => {
    const listener = await startListener(app, host, listenPort);
    stopCallbacks.push((grace) => listener.close(grace));
    return listener.url;
  };
  const close = async (graceMilliseconds = GRACE_MILLISECONDS): Promise<void> => {
    monitoring.draining = true;
    if (store.embedded) await removeEndpointFile(store.directory);
    await Promise.all(stopCallbacks.map((stop) => stop(graceMilliseconds)));
    await application.close(Math.min(graceMilliseconds, 5000));
  };

  try {
    const metricsApp = express()
      .use(monitoring.createHealthRouter())
      .get("/metrics", monitoring.serveMetrics)
      .use(createErrorHandler(store));
    const metricsUrl = metricsPort === undefined ? null : await bindApp(metricsApp, metricsPort);
    if (store.embedded) await writeEndpointFile(store.directory, application.operatorEndpoint);
    const url =
      port === undefined
        ? null
        : await bindApp(createPublicApp(store, application.api, monitoring, settings), port);
    if (url !== null) await recordSite(store, settings.publicUrl ?? url);
    const worker = jobs > 0 ? new JobWorker(store, jobs) : null;
    stopCallbacks.push(startMaintenance(store), async (grace) => worker?.stop(grace));
    return {
      url,
      metricsUrl,
      operator: new StoreClient(application.operatorEndpoint.url, application.operatorEndpoint.secret),
      close,
    };
  } catch (error) {
    await close(0);
    throw error;
  }
}
