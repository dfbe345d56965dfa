import { type EstimateTree, buildEstimateTree } from "@chalkline/ledger/internal";
import { buildModelResult, parseEstimates, type StoredResult } from "../runs/worker-api.ts";

export function buildStoredEstimateTree(stored: Omit<StoredResult, "growth">): EstimateTree {
  return buildEstimateTree(buildModelResult(stored, parseEstimates(stored.estimatePages)));
}
