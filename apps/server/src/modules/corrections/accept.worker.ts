import type { CorrectedPanel } from "@chalkline/intake/internal";
import type { Dataset } from "../../platform/database/prisma.ts";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { loadPanel, prepareDataset, type PreparedDataset } from "../datasets/worker-api.ts";
import { type AffectedRun, applyCorrections, applyPlan, type CorrectionTask } from "./apply.ts";

export interface AcceptTask extends CorrectionTask {
  /** The id of the corrected `base`, then that of the corrected `later`. */
  readonly newDatasetIds: readonly [string, string];
  readonly nextVersion: number;
  /** The latest version, if that is not `base`. */
  readonly later: Dataset | null;
}

export interface PreparedAmendment {
  readonly datasets: readonly PreparedDataset[];
  readonly affectedRuns: readonly AffectedRun[];
}

serveTask<AcceptTask, PreparedAmendment>(async (task) => {
  const { newDatasetIds, base, later, directory, pseudonymKey } = task;
  const columns = new ColumnFiles(directory);
  const prepare = (content: CorrectedPanel, id: string, parent: Dataset): Promise<PreparedDataset> =>
    prepareDataset({ ...content, sources: [] }, { id, parent, pseudonymKey, columns });
  const { corrected, affectedRuns } = await applyPlan(task, task.nextVersion);
  const datasets = [await prepare(corrected, newDatasetIds[0], base)];
  if (later) {
    // A later import may have removed a row. Its correction is then skipped, and the lineage counts it.
    const carried = applyCorrections(await loadPanel(columns, later), task, task.nextVersion + 1, () => {});
    datasets.push(await prepare(carried, newDatasetIds[1], later));
  }
  return { datasets, affectedRuns };
});
