import type { ServerModule } from "../../core/api/module.ts";
import { DifferencesResolver } from "./differences.ts";
import { ComparisonResolver } from "./resolver.ts";

export type { Differences } from "./differences.ts";
export { EstimateDifferences } from "./types.ts";
export * from "./worker-api.ts";

/** Differences between two runs, and between an estimate and the one it replaced. */
export const comparisonModule: ServerModule = {
  resolvers: [ComparisonResolver, DifferencesResolver],
};
