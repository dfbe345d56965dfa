import type { ServerModule } from "../../core/api/module.ts";
import { ReplayResolver } from "./resolver.ts";

export { replayRun } from "./replay.ts";
export { verifyStoredRows, verifyStoredRun } from "./stored-rows.ts";
export * from "./worker-api.ts";

/** Recomputes a run and compares it with the logged and stored results. */
export const replayModule: ServerModule = {
  resolvers: [ReplayResolver],
};
