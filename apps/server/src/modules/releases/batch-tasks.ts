import { ChalklineError, type ErrorCode, type FittedRun, ModelFitter } from "@chalkline/estimation/internal";
import { computeResultDigest, digestChunks } from "@chalkline/ledger/internal";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { loadPanel, type PanelFileAddress } from "../datasets/worker-api.ts";
import { checkModelResult, type ResultCheck } from "../replay/worker-api.ts";
import {
  type FinishedRun,
  finishModel,
  readRunSettings,
  rejectIdentifyingSettings,
  type RunDraft,
} from "../runs/worker-api.ts";
import { expandPlan, type PlannedRun, type ReleasePlan } from "./plan.ts";

export interface BatchInput {
  readonly directory: string;
  readonly pseudonymKey: Uint8Array;
  readonly dataset: PanelFileAddress & { readonly id: string };
}

export interface Unrated {
  /** Why the data cannot support the run. */
  readonly reason: string;
}

export interface Computed extends FinishedRun {
  /** What `computeStoredRowsDigest` gives once `tables` are stored. */
  readonly rowsDigest: string;
}

export interface Replayed {
  readonly digest: string;
  readonly hasResults: boolean;
  readonly checks: readonly ResultCheck[];
}

/** The argument and the output of each kind of task. */
export interface BatchOperations {
  load: [null, null];
  expand: [ReleasePlan, PlannedRun[]];
  compute: [RunDraft, Computed | Unrated];
  replay: [RunDraft, Replayed | Unrated];
}

export type BatchTask<Kind extends keyof BatchOperations = keyof BatchOperations> = BatchInput & {
  readonly kind: Kind;
  readonly argument: BatchOperations[Kind][0];
};

const UNRATED_CODES: readonly ErrorCode[] = ["INSUFFICIENT_DATA", "NOT_IDENTIFIED"];

function fitRun(fitter: ModelFitter, run: RunDraft): FittedRun | Unrated {
  rejectIdentifyingSettings(run, fitter.panel);
  try {
    return fitter.fitModel(run.name, readRunSettings(run));
  } catch (error) {
    if (error instanceof ChalklineError && UNRATED_CODES.includes(error.code))
      return { reason: error.message };
    throw error;
  }
}

const HANDLERS: {
  [Kind in keyof BatchOperations]: (
    task: BatchTask<Kind>,
    fitter: ModelFitter,
  ) => BatchOperations[Kind][1] | Promise<BatchOperations[Kind][1]>;
} = {
  load: () => null,
  expand: ({ argument }, { panel }) => expandPlan(argument, panel),
  async compute({ argument: run, ...input }, fitter) {
    const fitted = fitRun(fitter, run);
    if ("reason" in fitted) return fitted;
    const finished = await finishModel({ ...input, run }, fitted);
    return { ...finished, rowsDigest: digestChunks(finished.tables.flatMap(({ batches }) => batches)) };
  },
  replay({ argument: run }, fitter) {
    const fitted = fitRun(fitter, run);
    if ("reason" in fitted) return fitted;
    const { result, students } = fitted.run;
    return {
      digest: computeResultDigest(result),
      hasResults: students !== undefined || result.estimates.some(({ estimate }) => estimate !== null),
      checks: checkModelResult(result),
    };
  },
};

/** Creates the task handler of one subprocess, which reads the dataset of its first task and keeps it. */
export function createBatchHandler(): <Kind extends keyof BatchOperations>(
  task: BatchTask<Kind>,
) => Promise<BatchOperations[Kind][1]> {
  let fitter: ModelFitter | undefined;
  return async (task) => {
    fitter ??= new ModelFitter(await loadPanel(new ColumnFiles(task.directory), task.dataset));
    return HANDLERS[task.kind](task, fitter);
  };
}
