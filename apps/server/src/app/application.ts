import type { Router } from "express";
import { createGraphqlEndpoint } from "../core/api/endpoint.ts";
import { createApiRouter } from "../core/api/routes.ts";
import { addMissingDistricts } from "../modules/datasets/index.ts";
import { deleteOrphanedFiles } from "../platform/store/maintenance.ts";
import type { Store } from "../platform/store/store.ts";
import { MODULES } from "./modules.ts";
import type { OperatorEndpoint } from "./operator-api/endpoint-file.ts";
import { startOperatorListener } from "./operator-api/listener.ts";

/** The API router and the loopback operator listener of a store. */
export interface Application {
  readonly api: Router;
  readonly operatorEndpoint: OperatorEndpoint;
  close(graceMilliseconds: number): Promise<void>;
}

export async function startApplication(store: Store): Promise<Application> {
  store.jobs.registerDefinitions(MODULES.flatMap(({ jobs = [] }) => jobs));
  // This process has exclusive use of an embedded store, so every temporary file in it is orphaned.
  await deleteOrphanedFiles(store, store.embedded ? 0 : undefined);
  await addMissingDistricts(store);
  const graphql = await createGraphqlEndpoint(
    store,
    MODULES.flatMap(({ resolvers }) => resolvers),
  );
  const api = createApiRouter(
    store,
    graphql.handler,
    MODULES.flatMap(({ downloads = [] }) => downloads),
  );
  const operatorListener = await startOperatorListener(store, api);
  return {
    api,
    operatorEndpoint: operatorListener,
    async close(graceMilliseconds) {
      await operatorListener.close(graceMilliseconds);
      await graphql.stop();
      for (const serverModule of MODULES) await serverModule.close?.(store);
    },
  };
}
