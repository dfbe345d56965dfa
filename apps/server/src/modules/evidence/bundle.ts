import { encodeSeal, buildSubjectTag, type UnsealedBundle } from "@chalkline/ledger/internal";
import type { Context } from "../../core/access/context.ts";
import { serveDownload } from "../../core/api/download.ts";
import type { Download } from "../../core/api/module.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import { proveEntries } from "../../core/audit/proofs.ts";
import { proveEvents } from "../../core/audit/verified-entries.ts";
import { runWithConcurrencyLimit } from "../../platform/subprocess/concurrency-limit.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { loadVerifiedDataset } from "../datasets/index.ts";
import { loadVerifiedModelRun, readStoredRows } from "../runs/index.ts";
import type { BundleTask } from "./bundle.worker.ts";

const HISTORY_ACTIONS = [
  "run.started",
  "run.finished",
  "run.signed-off",
  "run.published",
  "run.superseded",
  "run.withdrawn",
] as const;

async function exportBundle({ store, actor }: Context, runId: string): Promise<Uint8Array[]> {
  const logged = await loadVerifiedModelRun(store, runId);
  const { datasetId } = logged.finished;
  const dataset = await loadVerifiedDataset(store, datasetId);
  const proofs = await proveEvents(store, [
    { action: "dataset.imported", about: { has: buildSubjectTag("dataset", datasetId) } },
    { action: { in: [...HISTORY_ACTIONS] }, about: { has: buildSubjectTag("run", runId) } },
  ]);
  const { contents, digests } = await runWithConcurrencyLimit(async () => {
    const secrets = { directory: store.directory, pseudonymKey: store.keys.pseudonym };
    const task = { ...logged, ...(await readStoredRows(store, runId)), ...secrets, dataset, proofs };
    return runInSubprocess<BundleTask, UnsealedBundle>(new URL("./bundle.worker.js", import.meta.url), task);
  });
  const entry = await getAuditLog(store).record(actor, {
    action: "run.bundled",
    runId,
    datasetId,
    ...digests,
  });
  return [contents, encodeSeal(await proveEntries(store, [entry]))];
}

export const bundleDownload: Download = {
  path: "runs/:id/bundle.zip",
  open: (request) =>
    serveDownload(request, "bundle:export", async (context) => {
      const { id } = await context.scope.getRun(request.params.id);
      return {
        filename: `bundle-${id}.zip`,
        contentType: "application/zip",
        body: await exportBundle(context, id),
      };
    }),
};
