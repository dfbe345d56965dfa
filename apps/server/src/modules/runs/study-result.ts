import { findStudy, migrateResult } from "@chalkline/estimation/internal";
import type { Context } from "../../core/access/context.ts";
import type { Dataset, Run } from "../../platform/database/prisma.ts";
import { loadDataset, loadRetention } from "../datasets/index.ts";
import { findIdColumns, isRedacted } from "./legacy-studies.ts";
import { loadOutcome } from "./loaders.ts";
import { hasModes, hasResultFile, isLegacyStudy, removePersonalRows } from "./study-personal-rows.ts";

async function loadLegacyResult(
  context: Context,
  run: Run,
  dataset: Dataset,
  stored: unknown,
): Promise<unknown> {
  const { store, scope, reads } = context;
  if (await isRedacted(store.db, run.id)) {
    // The cached row may be from before the redaction.
    const { result } = await store.db.runResult.findUniqueOrThrow({ where: { runId: run.id } });
    return migrateResult(findStudy(run.name).result, JSON.parse(result));
  }
  const idColumns = await findIdColumns(store, run, dataset);
  if (idColumns.length === 0) return stored;
  if (!scope.rowPolicy.seesStudentIds || (await loadRetention(store.db, dataset.id)).destroyed)
    return removePersonalRows(stored, idColumns);
  reads.recordWholeDataset(dataset.id);
  return stored;
}

/** A finished study's `stored` result, with the personal rows that still exist and that the viewer may see. */
export async function resolvePersonalRows(context: Context, run: Run, stored: unknown): Promise<unknown> {
  const { store } = context;
  const mayHoldPersonalRows = hasModes(run) || isLegacyStudy(run);
  const dataset =
    mayHoldPersonalRows && run.datasetId !== null ? await loadDataset(context, run.datasetId) : null;
  if (!dataset) return stored;
  if (!hasResultFile(run)) return loadLegacyResult(context, run, dataset, stored);
  if ((await loadRetention(store.db, dataset.id)).destroyed) return stored;
  const file = await store.columns.read(dataset.keyId, (await loadOutcome(context, run.id))?.digest ?? "");
  return migrateResult(findStudy(run.name).result, JSON.parse(file.toString()));
}
