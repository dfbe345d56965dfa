import type { BatchesByRole } from "../assemble/merge.ts";
import { isText, type RecordBatch } from "../assemble/record-batch.ts";
import type { IntakeLog } from "../diagnostics/intake-log.ts";
import type { ReadOptions } from "../options/read-options.ts";

export interface ReconcileContext {
  readonly options: ReadOptions;
  /** Files with a lower index belong to the stored panel that is being extended. */
  readonly previousFileCount: number;
  readonly log: IntakeLog;
}

export function isStoredBatch({ file }: RecordBatch, { previousFileCount }: ReconcileContext): boolean {
  return (typeof file === "number" ? file : file[0]) < previousFileCount;
}

/** The non-empty labels of `field`, possibly repeated. */
export function listLabels({ columns }: RecordBatch, field: string): string[] {
  const cells = columns.get(field);
  return cells !== undefined && isText(cells) ? cells.labels.filter((label) => label !== null) : [];
}

export function mapLabels(
  batch: RecordBatch,
  field: string,
  getLabel: (label: string) => string,
): RecordBatch {
  const cells = batch.columns.get(field);
  if (cells === undefined || !isText(cells)) return batch;
  const labels = cells.labels.map((label) => label && getLabel(label));
  return { ...batch, columns: new Map(batch.columns).set(field, { codes: cells.codes, labels }) };
}

export function updateBatches(batches: BatchesByRole, update: (batch: RecordBatch) => RecordBatch): void {
  for (const [role, roleBatches] of batches) batches.set(role, roleBatches.map(update));
}
