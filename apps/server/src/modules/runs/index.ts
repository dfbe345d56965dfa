import type { ServerModule } from "../../core/api/module.ts";
import { DatasetRunFields } from "./dataset-fields.ts";
import { JobResolver } from "./job-resolver.ts";
import { ModelRunFields } from "./model-fields.ts";
import { RunRecordFields } from "./record-fields.ts";
import { RegistryResolver } from "./registry-resolver.ts";
import { runJob } from "./run-job.ts";
import { RunResolver } from "./run-resolver.ts";
import { studyDownload } from "./study-export.ts";
import { StudyResolver } from "./study-resolver.ts";

export { checkOutcome, checkRequest, getEventRunId } from "./integrity.ts";
export { type LegacyStudy, listLegacyStudies, redactLegacyStudy } from "./legacy-studies.ts";
export { Lineage, loadLineage } from "./lineage.ts";
export { loadJob, loadOutcome, loadRun } from "./loaders.ts";
export { loadSummary } from "./model-fields.ts";
export { Run } from "./run.ts";
export { deleteStagedRuns, saveStagedRun, type StagedRun, stageRun, type StagingJob } from "./staged-rows.ts";
export { buildRunDraft, insertRun, type RunRequest, startRun } from "./start.ts";
export {
  computeStoredRowsDigest,
  loadVerifiedModelRun,
  loadVerifiedRun,
  readStoredRows,
  type VerifiedRun,
} from "./stored-run.ts";
export { loadStudySources } from "./study-sources.ts";
export * from "./worker-api.ts";

/** Model runs and studies: starting them, their jobs, results and lineage. */
export const runsModule: ServerModule = {
  resolvers: [
    RegistryResolver,
    JobResolver,
    RunResolver,
    RunRecordFields,
    ModelRunFields,
    StudyResolver,
    DatasetRunFields,
  ],
  jobs: [runJob],
  downloads: [studyDownload],
};
