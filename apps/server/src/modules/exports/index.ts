import { OUTPUT_FORMATS } from "@chalkline/intake/internal";
import type { ServerModule } from "../../core/api/module.ts";
import { createPublicFileDownload } from "./public-file.ts";
import { createSampleDownload } from "./sample.ts";

export { listPublicRuns, loadPublicRun } from "./public-file.ts";

/** Tables that leave the store whole: a run's analysis sample, and a release's public file. */
export const exportsModule: ServerModule = {
  resolvers: [],
  downloads: [...OUTPUT_FORMATS.map(createSampleDownload), ...OUTPUT_FORMATS.map(createPublicFileDownload)],
};
