import { fitModel, type ProgressListener } from "@chalkline/estimation/internal";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import type { Run } from "../../platform/database/prisma.ts";
import { loadPanel, type PanelFileAddress } from "../datasets/worker-api.ts";
import { readRunSettings } from "./registry.ts";
import { computeStudy, type StudySource } from "./study-compute.ts";

export interface TrialTask {
  readonly directory: string;
  readonly run: Pick<Run, "kind" | "name" | "settings" | "engineVersion">;
  readonly dataset: PanelFileAddress;
  readonly sources: readonly StudySource[];
}

/** The first event precedes the design matrix. By the second, the settings have been resolved against the data. */
const MAX_FIT_EVENTS = 2;

/** Runs `task.run` until its fit is under way. Throws what the run would have thrown until then. */
export async function tryRun({ directory, run, dataset, sources }: TrialTask): Promise<null> {
  const panel = await loadPanel(new ColumnFiles(directory), dataset);
  const stopSignal = new Error("The trial reached the fit.");
  let fitEventCount = 0;
  const stopAtFit: ProgressListener = ({ phase }) => {
    if ((phase === "fit" || phase === "report") && ++fitEventCount >= MAX_FIT_EVENTS) throw stopSignal;
  };
  try {
    if (run.kind === "model") fitModel(run.name, panel, readRunSettings(run), stopAtFit);
    else computeStudy({ run, sources }, panel, undefined, stopAtFit);
  } catch (error) {
    if (error !== stopSignal) throw error;
  }
  return null;
}
