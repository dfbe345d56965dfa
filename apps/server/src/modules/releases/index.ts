import type { ServerModule } from "../../core/api/module.ts";
import { releaseJob } from "./create.ts";
import { DatasetReleaseFields, ReleaseFields, RunReleaseFields } from "./fields.ts";
import { ReleaseResolver } from "./resolver.ts";

export { type ComputedRun, RunBatch, saveComputedRuns } from "./batch.ts";
export { createRelease } from "./create.ts";
export { listReleaseRuns } from "./fields.ts";
export { publishRelease } from "./lifecycle.ts";
export {
  fetchRelease,
  findEvent,
  getAppealsDeadline,
  getRelease,
  isOpenToAppeals,
  type ReleaseRow,
} from "./record.ts";

/** Releases: a plan's runs on one dataset version, prepared, signed off and published together. */
export const releasesModule: ServerModule = {
  resolvers: [ReleaseResolver, ReleaseFields, RunReleaseFields, DatasetReleaseFields],
  jobs: [releaseJob],
};
