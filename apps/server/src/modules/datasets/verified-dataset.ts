import { throwVerificationError, requireEvent, buildSubjectTag } from "@chalkline/ledger/internal";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import { loadVerifiedEntries } from "../../core/audit/verified-entries.ts";
import type { Dataset } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { requireStudentRows } from "./retention-status.ts";

/** A dataset whose record matches its entry in the signed log, and whose student rows can still be read. */
export async function loadVerifiedDataset(store: Store, datasetId: string): Promise<Dataset> {
  const dataset = await store.db.dataset.findUniqueOrThrow({ where: { id: datasetId } });
  const entries = await loadVerifiedEntries(
    store,
    ["dataset.imported"],
    buildSubjectTag("dataset", datasetId),
  );
  if (requireEvent(entries, "dataset.imported").recordDigest !== computeRecordDigest(dataset)) {
    throwVerificationError(`The record of dataset ${datasetId} was altered.`);
  }
  await requireStudentRows(store.db, datasetId);
  return dataset;
}
