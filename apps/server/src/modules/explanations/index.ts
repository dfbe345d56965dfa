import type { ServerModule } from "../../core/api/module.ts";
import { EstimateExplanationResolver, ExplanationResolver } from "./resolver.ts";
import { getExplanationWorkers } from "./worker-cache.ts";

export { deriveEstimate, loadRunDataset } from "./explain.ts";
export { getExplanationWorkers } from "./worker-cache.ts";

/** The derivation of an estimate from its students' scores. */
export const explanationsModule: ServerModule = {
  resolvers: [EstimateExplanationResolver, ExplanationResolver],
  close: (store) => getExplanationWorkers(store).evict(),
};
