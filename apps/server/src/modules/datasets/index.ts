import type { ServerModule } from "../../core/api/module.ts";
import { importJob } from "./import-job.ts";
import { qualityDownload, setAsideDownload } from "./inspect.ts";
import { DatasetResolver } from "./resolver.ts";

export { addMissingDistricts, computeDistrictDigest } from "./directory.ts";
export { Dataset } from "./dataset.ts";
export { type ImportInput, importJob, type UploadedFile } from "./import-job.ts";
export { startImport } from "./import-request.ts";
export { lineageStep, namedValue, reasonCount } from "./lineage-step.ts";
export { isSimulated, loadDataset } from "./loaders.ts";
export { loadRetention, requireStudentRows, type Retention } from "./retention-status.ts";
export { saveDataset } from "./save.ts";
export { getVisibleSources } from "./sources.ts";
export { loadVerifiedDataset } from "./verified-dataset.ts";
export { listLaterVersions } from "./versions.ts";
export * from "./worker-api.ts";

/** Imports, and the dataset versions that they store. */
export const datasetsModule: ServerModule = {
  resolvers: [DatasetResolver],
  jobs: [importJob],
  downloads: [qualityDownload, setAsideDownload],
};
