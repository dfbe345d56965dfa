import { dropIdentifyingColumns, type LineageStep } from "@chalkline/estimation/internal";
import {
  type BundleParts,
  throwVerificationError,
  packBundle,
  type ProvenEntries,
  pseudonymisePanel,
  pseudonymiseResult,
  type UnsealedBundle,
} from "@chalkline/ledger/internal";
import { computePseudonym } from "../../core/access/pseudonyms.ts";
import type { Dataset } from "../../platform/database/prisma.ts";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { loadPanel } from "../datasets/worker-api.ts";
import {
  buildModelResult,
  findIntegrityError,
  type IntegrityCheckInput,
  listSettingTexts,
  parseEstimates,
} from "../runs/worker-api.ts";

export interface BundleTask extends IntegrityCheckInput {
  readonly directory: string;
  readonly pseudonymKey: Uint8Array;
  readonly dataset: Dataset;
  readonly proofs: ProvenEntries;
}

serveTask<BundleTask, UnsealedBundle>(async (task) => {
  const { directory, pseudonymKey, dataset, run, outcome, proofs } = task;
  const estimates = parseEstimates(task.estimatePages);
  const integrityError = findIntegrityError(task, estimates);
  if (integrityError) throwVerificationError(integrityError);
  const identifiedPanel = dropIdentifyingColumns(
    await loadPanel(new ColumnFiles(directory), dataset),
    listSettingTexts(run),
  );
  const panel = pseudonymisePanel(identifiedPanel, (kind, id) => computePseudonym(pseudonymKey, kind, id));
  return packBundle({
    panel,
    result: pseudonymiseResult(buildModelResult(task, estimates), panel),
    settings: JSON.parse(run.settings) as BundleParts["settings"],
    intakeSteps: JSON.parse(dataset.lineage) as LineageStep[],
    modelSteps: JSON.parse(outcome.lineage) as LineageStep[],
    rows: JSON.parse(outcome.rows ?? "null") as BundleParts["rows"],
    proofs,
  });
});
