import { JobWorker } from "../platform/jobs/worker.ts";
import type { StoreClaim } from "../platform/store/location.ts";
import { openClaimedStore } from "../platform/store/open.ts";
import { startApplication } from "./application.ts";
import { StoreClient } from "./operator-api/client.ts";

export interface StoreSession {
  readonly client: StoreClient;
  /** Cancels the jobs that were started in this process. Jobs on a separate server continue. */
  interrupt(): Promise<void>;
  close(): Promise<void>;
}

/** Two, so that a job requeued after a crash does not block the command's own job. */
const CONCURRENCY = 2;

export async function openInProcessSession(claim: StoreClaim): Promise<StoreSession> {
  const store = await openClaimedStore(claim);
  const application = await startApplication(store).catch(async (error: unknown) => {
    await store.close();
    throw error;
  });
  const client = new StoreClient(application.operatorEndpoint.url, application.operatorEndpoint.secret);

  // The worker starts lazily, so that a command that enqueues no job runs none.
  let worker: JobWorker | undefined;
  const ownJobIds: string[] = [];
  store.jobs.on("enqueued", (id) => {
    ownJobIds.push(id);
    worker ??= new JobWorker(store, CONCURRENCY);
  });

  return {
    client,
    async interrupt() {
      for (const id of ownJobIds) await store.jobs.cancel(id);
    },
    async close() {
      await worker?.stop(0);
      await client.discardUploads().catch(() => {});
      await application.close(0);
      await store.close();
    },
  };
}
