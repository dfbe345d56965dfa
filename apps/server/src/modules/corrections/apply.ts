import { findModel, type Panel } from "@chalkline/estimation/internal";
import { type CorrectedPanel, correctPanel, formatCorrectionFileName } from "@chalkline/intake/internal";
import { computePseudonym } from "../../core/access/pseudonyms.ts";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { loadPanel } from "../datasets/worker-api.ts";
import { listAffectedUnitIds } from "./affected-units.ts";
import type { CorrectionPlan } from "./plan.ts";

export interface CorrectionTask extends CorrectionPlan {
  readonly directory: string;
  readonly pseudonymKey: Uint8Array;
}

/** A run to compute again. */
export interface AffectedRun {
  readonly runId: string;
  /** The units that take their results from the new run. Null for every unit. */
  readonly unitKeys: readonly string[] | null;
}

/** A corrected row's source becomes a line of a file of corrections, and the lineage says whose line is which. */
export function applyCorrections(
  panel: Panel,
  { changes, corrections }: Pick<CorrectionPlan, "changes" | "corrections">,
  version: number,
  onSkip?: (index: number) => void,
): CorrectedPanel {
  const { lineage, ...corrected } = correctPanel(panel, changes, formatCorrectionFileName(version), onSkip);
  const lines = corrections.map(({ id }, index) => ({
    name: `line ${index + 1}`,
    value: `correction ${id}`,
  }));
  const [first, ...others] = lineage;
  return { ...corrected, lineage: [{ ...first, details: [...first.details, ...lines] }, ...others] };
}

/** Corrects the plan's dataset, as version `version`, and finds the runs and units that get new figures. */
export async function applyPlan(
  task: CorrectionTask,
  version: number,
): Promise<{ earlier: Panel; corrected: CorrectedPanel; affectedRuns: AffectedRun[] }> {
  const { directory, base, changes, runs, scope, target, pseudonymKey } = task;
  const earlier = await loadPanel(new ColumnFiles(directory), base);
  const corrected = applyCorrections(earlier, task, version);
  const affectedRuns = runs.flatMap((run): AffectedRun[] => {
    if (scope === "all" || !target.isPublished) return [{ runId: run.id, unitKeys: null }];
    const unitKeys = listAffectedUnitIds(run, { earlier, corrected: corrected.panel }, changes).map((id) =>
      computePseudonym(pseudonymKey, findModel(run.name).unitKind, id),
    );
    for (const { runId, unitKey } of task.flaggedUnits) if (runId === run.id) unitKeys.push(unitKey);
    return unitKeys.length > 0 ? [{ runId: run.id, unitKeys: [...new Set(unitKeys)].sort() }] : [];
  });
  return { earlier, corrected, affectedRuns };
}
