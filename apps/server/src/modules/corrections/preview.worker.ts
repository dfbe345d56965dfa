import { type Panel, runModel, UNIT_KIND_DEFINITIONS } from "@chalkline/estimation/internal";
import { computePseudonym } from "../../core/access/pseudonyms.ts";
import type { Run } from "../../platform/database/prisma.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { compareByKey, type KeyedComparison, type KeyedRun } from "../comparison/worker-api.ts";
import { parseEstimates, readRunSettings } from "../runs/worker-api.ts";
import { type AffectedRun, applyPlan, type CorrectionTask } from "./apply.ts";
import { findPresentValue } from "./check-change.ts";

/** The stored rows of a run or of one of its amendments. */
export interface StoredLayer
  extends Pick<KeyedRun, "variances" | "windowYears">, Pick<AffectedRun, "unitKeys"> {
  readonly estimatePages: readonly string[];
}

export interface PreviewTask extends CorrectionTask {
  readonly run: Run;
  /** `run`, then its amendments, oldest first. */
  readonly layers: readonly StoredLayer[];
}

export interface PreviewOutput {
  readonly affectedRuns: readonly AffectedRun[];
  readonly presentValues: readonly (number | null)[];
  readonly compared: KeyedComparison;
}

function fitKeyedRun({ run, pseudonymKey }: PreviewTask, panel: Panel): KeyedRun {
  const { unitKind, estimates, summary } = runModel(run.name, panel, readRunSettings(run)).result;
  const keys = UNIT_KIND_DEFINITIONS[unitKind]
    .getIds(panel)
    .map((id) => computePseudonym(pseudonymKey, unitKind, id));
  return {
    estimates: estimates.map((row) => ({ ...row, unitKey: keys[row.unit] })),
    variances: summary.variances,
    windowYears: summary.windowYears,
  };
}

/** Each unit's result of record, which is in the last layer that covers it. */
function mergeLayers(layers: readonly StoredLayer[]): KeyedRun {
  const findLayer = (key: string): unknown =>
    layers.findLast(({ unitKeys }) => unitKeys?.includes(key) ?? true);
  const estimates = layers.flatMap((layer) =>
    parseEstimates(layer.estimatePages).filter(({ rated, unitKey }) => rated && findLayer(unitKey) === layer),
  );
  const [{ variances, windowYears }] = layers;
  return { estimates: estimates as KeyedRun["estimates"], variances, windowYears };
}

serveTask<PreviewTask, PreviewOutput>(async (task) => {
  const { earlier, corrected, affectedRuns } = await applyPlan(task, task.base.version + 1);
  const { unitKeys } = affectedRuns.find(({ runId }) => runId === task.run.id) ?? {
    unitKeys: new Array<string>(),
  };
  const [before, after] = [mergeLayers(task.layers), fitKeyedRun(task, corrected.panel)].map((run) => ({
    ...run,
    estimates: run.estimates.filter(({ unitKey }) => unitKeys?.includes(unitKey) ?? true),
  }));
  return {
    affectedRuns,
    presentValues: task.changes.map((change) => findPresentValue(earlier, change)),
    compared: compareByKey(before, after),
  };
});
