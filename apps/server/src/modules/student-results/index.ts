import type { ServerModule } from "../../core/api/module.ts";
import { ProjectionResolver } from "./resolver.ts";
import { studentsDownload } from "./download.ts";

/** Runs' results for single students, which are stored under their dataset's key. */
export const studentResultsModule: ServerModule = {
  resolvers: [ProjectionResolver],
  downloads: [studentsDownload],
};
