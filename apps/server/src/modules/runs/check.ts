import { ENGINE_VERSION } from "@chalkline/estimation/internal";
import type { Context } from "../../core/access/context.ts";
import { runWithConcurrencyLimit } from "../../platform/subprocess/concurrency-limit.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { parseRunSettings, type RunRequest } from "./start.ts";
import { loadStudySources } from "./study-sources.ts";
import type { TrialTask } from "./trial.ts";

/** Throws if the settings of `request` do not suit its dataset, so that no failed run is stored for them. */
export async function checkRunRequest({ store, scope }: Context, request: RunRequest): Promise<void> {
  const { kind, name, datasetId, sourceRunIds = [] } = request;
  if (datasetId === null) return;
  const { keyId, panelDigest, subjects } = await scope.getDataset(datasetId);
  const task: TrialTask = {
    directory: store.directory,
    run: {
      kind,
      name,
      settings: JSON.stringify(parseRunSettings({ ...request, subjects })),
      engineVersion: ENGINE_VERSION,
    },
    dataset: { keyId, panelDigest },
    sources: await loadStudySources(store, { datasetId, sourceRunIds }),
  };
  await runWithConcurrencyLimit(() => runInSubprocess(new URL("./check.worker.js", import.meta.url), task));
}
