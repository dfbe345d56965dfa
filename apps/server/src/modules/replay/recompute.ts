import { type Panel, runModel, type StudentResults } from "@chalkline/estimation/internal";
import {
  compareModelResult,
  compareStudyResult,
  computeEstimateDifference,
  type EventOf,
  type Reproduction,
} from "@chalkline/ledger/internal";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { loadPanel, type PanelFileAddress } from "../datasets/worker-api.ts";
import type { VerifiedRun } from "../runs/index.ts";
import {
  areStudentResultsEqual,
  buildModelResult,
  readStudentFile,
  computeStudy,
  findIntegrityError,
  hasResultFile,
  parseEstimates,
  readRunSettings,
  type StoredRows,
  type StudySource,
} from "../runs/worker-api.ts";
import { checkModelResult, type ResultCheck } from "./checks.ts";

export interface ReplayTask extends VerifiedRun, StoredRows {
  readonly directory: string;
  readonly dataset: PanelFileAddress | null;
  readonly sources: readonly StudySource[];
}

export interface Recomputation extends Reproduction {
  /** The first mismatch between the stored rows and the logged digests. */
  readonly integrityError: string | null;
  readonly checks: readonly ResultCheck[];
}

async function findStudentError(
  { directory, dataset, outcome }: ReplayTask,
  recomputed: StudentResults | undefined,
): Promise<string | null> {
  if (!outcome.studentFile || !dataset) return null;
  const stored = await readStudentFile(new ColumnFiles(directory), dataset.keyId, outcome.studentFile);
  return areStudentResultsEqual(stored, recomputed)
    ? null
    : `The students' stored results in run ${outcome.runId} are not what its data gives.`;
}

async function recomputeModel(
  task: ReplayTask,
  finished: EventOf<"run.finished">,
  panel: Panel,
): Promise<Recomputation> {
  const { result, students } = runModel(task.run.name, panel, readRunSettings(task.run));
  const rows = parseEstimates(task.estimatePages);
  const stored = buildModelResult(task, rows);
  const integrityError =
    findIntegrityError({ ...task, finished }, rows) ?? (await findStudentError(task, students));
  return {
    ...compareModelResult({ ...finished, result: stored }, result),
    ...(integrityError !== null && { matches: false, difference: computeEstimateDifference(stored, result) }),
    integrityError,
    checks: checkModelResult(result),
  };
}

async function recomputeStudy(task: ReplayTask, panel?: Panel): Promise<Recomputation> {
  const { directory, dataset, run, outcome } = task;
  const json =
    dataset && hasResultFile(run)
      ? await new ColumnFiles(directory).read(dataset.keyId, outcome.digest)
      : outcome.result;
  const recorded = { ...task.finished, result: JSON.parse(json.toString()) as unknown };
  return {
    ...compareStudyResult(recorded, computeStudy(task, panel).result),
    integrityError: null,
    checks: [],
  };
}

export async function recompute(task: ReplayTask): Promise<Recomputation> {
  const { directory, dataset, finished } = task;
  const panel = dataset ? await loadPanel(new ColumnFiles(directory), dataset) : undefined;
  return panel && finished.action === "run.finished"
    ? recomputeModel(task, finished, panel)
    : recomputeStudy(task, panel);
}
