import type { Source } from "@chalkline/intake/internal";
import type { EventOf } from "@chalkline/ledger/internal";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import type { Dataset, Transaction } from "../../platform/database/prisma.ts";
import { addToDirectory, computeDistrictDigest, lockDirectory } from "./directory.ts";
import type { PreparedDataset } from "./prepare.ts";

export interface SavedDataset {
  readonly dataset: Dataset;
  /** For the caller to append, since the log is written last in a transaction. */
  readonly event: EventOf<"dataset.imported">;
}

export async function saveDataset(
  tx: Transaction,
  { record, units }: PreparedDataset,
  details: Pick<Dataset, "name" | "simulated" | "createdById">,
): Promise<SavedDataset> {
  await lockDirectory(tx);
  const before = await computeDistrictDigest(tx);
  await addToDirectory(tx, units);
  const after = await computeDistrictDigest(tx);
  const version = 1 + (await tx.dataset.count({ where: { familyId: record.familyId } }));
  const dataset = await tx.dataset.create({ data: { ...record, ...details, version } });
  return {
    dataset,
    event: {
      action: "dataset.imported",
      datasetId: dataset.id,
      parentId: dataset.parentId,
      panelDigest: dataset.panelDigest,
      recordDigest: computeRecordDigest(dataset),
      sources: (JSON.parse(dataset.sources) as Source[]).map(({ role, sha256 }) => ({ role, sha256 })),
      districtDigests: { before, after },
    },
  };
}
