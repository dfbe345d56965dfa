import {
  fitModel,
  type FittedRun,
  type ModelRun,
  type Panel,
  type ProgressListener,
} from "@chalkline/estimation/internal";
import { type EventOf, computeRunDigests, computeStudyDigests } from "@chalkline/ledger/internal";
import { computeDetailsDigest } from "../../core/audit/record-digest.ts";
import { type BulkRows, encodeBulkRows } from "../../platform/database/copy-format.ts";
import type { Prisma, Run } from "../../platform/database/prisma.ts";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { loadPanel, type PanelFileAddress } from "../datasets/worker-api.ts";
import { writeExplanationFile } from "./explanation-file.ts";
import {
  buildEstimateRows,
  buildSchoolGrowthRows,
  ESTIMATE_TYPES,
  SCHOOL_GROWTH_TYPES,
} from "./model-rows.ts";
import { computeOverview } from "./overview.ts";
import { readRunSettings } from "./registry.ts";
import { writeStudentFile } from "./student-file.ts";
import { buildAliasTable } from "./study-aliases.ts";
import { computeStudy, type StudySource } from "./study-compute.ts";
import { rejectIdentifyingSettings } from "./study-personal-rows.ts";

/** A validated run that is not stored yet. */
export type RunDraft = Omit<Run, "engineVersion" | "jobId" | "createdById" | "createdAt">;

export interface RunTask {
  readonly directory: string;
  readonly pseudonymKey: Uint8Array;
  readonly run: Run;
  readonly dataset: (PanelFileAddress & { readonly id: string }) | null;
  readonly sources: readonly StudySource[];
}

/** Everything that a finished run writes, serialised in the subprocess to keep that work off the event loop. */
export interface FinishedRun {
  readonly result: Prisma.RunResultUncheckedCreateInput;
  readonly tables: readonly BulkRows[];
  /** Lacks the digest of the stored result, which is known once that is written. */
  readonly event:
    Omit<EventOf<"run.finished">, "recordDigest"> | Omit<EventOf<"study.finished">, "recordDigest">;
}

export async function computeRun(task: RunTask, onProgress: ProgressListener): Promise<FinishedRun> {
  const { dataset } = task;
  if (!dataset) return finishStudy(task, undefined, onProgress);
  onProgress({ phase: "read", message: "Reading the dataset" });
  const panel = await loadPanel(new ColumnFiles(task.directory), dataset);
  const { run } = task;
  if (run.kind === "study") return finishStudy(task, panel, onProgress);
  rejectIdentifyingSettings(run, panel);
  const fitted = fitModel(run.name, panel, readRunSettings(run), onProgress);
  onProgress({ phase: "report", message: "Storing the estimates" });
  return finishModel({ ...task, dataset }, fitted);
}

/** Computes the digests and rows of a fitted run, and writes its files. */
export async function finishModel(
  {
    run,
    dataset,
    directory,
    pseudonymKey,
  }: Pick<RunTask, "dataset" | "directory" | "pseudonymKey"> & { dataset: object; run: RunDraft },
  fitted: FittedRun,
): Promise<FinishedRun> {
  const { id: runId, name } = run;
  const { panel } = fitted;
  const { engineVersion, result, lineage, rows, students } = fitted.run;
  // A run that was queued before an upgrade is logged with its settings as recorded, not as migrated.
  const digests = computeRunDigests(
    { ...fitted.run, settings: JSON.parse(run.settings) as ModelRun["settings"] },
    panel,
  );
  const estimates = buildEstimateRows(runId, fitted, pseudonymKey);
  const growth = buildSchoolGrowthRows(runId, fitted);
  const files = new ColumnFiles(directory);
  await writeExplanationFile(files, dataset.keyId, runId, fitted);
  return {
    result: {
      runId,
      digest: digests.resultDigest,
      figuresDigest: digests.figuresDigest,
      engineVersion,
      unitKind: result.unitKind,
      result: JSON.stringify(result.summary),
      lineage: JSON.stringify(lineage),
      rows: JSON.stringify({ read: rows.read, used: rows.used, exclusions: rows.exclusions }),
      studentFile: students ? await writeStudentFile(files, dataset.keyId, students) : null,
      overview: JSON.stringify(computeOverview(fitted.run)),
    },
    tables: [
      encodeBulkRows("Estimate", ESTIMATE_TYPES, estimates),
      encodeBulkRows("SchoolGrowth", SCHOOL_GROWTH_TYPES, growth),
    ],
    event: {
      action: "run.finished",
      runId,
      datasetId: dataset.id,
      model: name,
      panelDigest: dataset.panelDigest,
      detailsDigest: computeDetailsDigest(estimates, growth),
      engineVersion,
      ...digests,
    },
  };
}

function finishStudy(
  { run, sources, pseudonymKey }: RunTask,
  panel: Panel | undefined,
  onProgress: ProgressListener,
): FinishedRun {
  const { id, name, datasetId } = run;
  if (panel) rejectIdentifyingSettings(run, panel);
  const study = computeStudy({ run, sources }, panel, onProgress);
  const { engineVersion } = study;
  const digests = computeStudyDigests({ ...study, settings: JSON.parse(run.settings) });
  const result = JSON.stringify(study.result);
  return {
    result: {
      runId: id,
      digest: digests.resultDigest,
      engineVersion,
      result,
      lineage: JSON.stringify(study.lineage),
      aliases: JSON.stringify(panel ? buildAliasTable(result, panel, pseudonymKey) : []),
    },
    tables: [],
    event: { action: "study.finished", studyId: id, datasetId, study: name, engineVersion, ...digests },
  };
}
