import type { ServerModule } from "../../core/api/module.ts";
import { bundleDownload } from "./bundle.ts";
import { openLineageDownload } from "./open-lineage.ts";
import { EstimateEvidencePaths, RunEvidencePaths } from "./paths.ts";
import { receiptDownload } from "./receipt.ts";

/** Bundles, receipts and OpenLineage events, for verification outside the server. */
export const evidenceModule: ServerModule = {
  resolvers: [RunEvidencePaths, EstimateEvidencePaths],
  downloads: [bundleDownload, receiptDownload, openLineageDownload],
};
