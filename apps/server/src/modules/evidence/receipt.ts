import { ChalklineError, type Estimate as ModelEstimate } from "@chalkline/estimation/internal";
import {
  type EstimateTree,
  throwVerificationError,
  proveEstimate,
  buildSubjectTag,
  verifyReceipt,
  writeReceipt,
} from "@chalkline/ledger/internal";
import { readEstimatePages } from "../../core/access/estimate-pages.ts";
import { serveDownload } from "../../core/api/download.ts";
import type { Download } from "../../core/api/module.ts";
import { proveEvents } from "../../core/audit/verified-entries.ts";
import { createResultCache } from "../../platform/cache/result-cache.ts";
import type { Estimate } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { runInSubprocessIfLarge } from "../../platform/subprocess/concurrency-limit.ts";
import { loadVerifiedModelRun } from "../runs/index.ts";
import { buildStoredEstimateTree } from "./estimate-tree.ts";

const getCachedTree = createResultCache<EstimateTree>(16);

async function buildReceipt(store: Store, estimate: Estimate): Promise<string> {
  const { runId, rated, position } = estimate;
  if (!rated)
    throw new ChalklineError("INVALID_INPUT", "A unit that had no place in the fit has no receipt.");
  const { run, outcome, finished } = await loadVerifiedModelRun(store, runId);
  const tree = await getCachedTree(store, runId, async () => {
    const estimatePages = await readEstimatePages(store, runId);
    const worker = new URL("./estimate-tree.worker.js", import.meta.url);
    const builtTree = await runInSubprocessIfLarge(estimatePages, worker, buildStoredEstimateTree, {
      run,
      outcome,
      estimatePages,
    });
    return builtTree.digest === finished.resultDigest
      ? builtTree
      : throwVerificationError(`An estimate of run ${runId} was altered, added or deleted.`);
  });
  const receipt = writeReceipt(
    proveEstimate(tree, estimate as ModelEstimate, position),
    JSON.parse(run.settings) as Record<string, unknown>,
    await proveEvents(store, [{ action: "run.finished", about: { has: buildSubjectTag("run", runId) } }]),
  );
  // Detects an altered store before the receipt reaches the teacher.
  verifyReceipt(receipt);
  return receipt;
}

export const receiptDownload: Download = {
  path: "estimates/:id/receipt.json",
  open: (request) =>
    serveDownload(request, "receipt:export", async ({ store, scope }) => {
      const { id } = request.params;
      const body = [await buildReceipt(store, await scope.getEstimate(id))];
      return { filename: `receipt-${id}.json`, contentType: "application/json", body };
    }),
};
