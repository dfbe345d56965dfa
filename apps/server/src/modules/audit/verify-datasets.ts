import { ChalklineError, type UnitKind } from "@chalkline/estimation/internal";
import { type AuditEvent, digestChunks, throwVerificationError } from "@chalkline/ledger/internal";
import { computePseudonym } from "../../core/access/pseudonyms.ts";
import type { Dataset } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { loadRetention } from "../datasets/index.ts";
import { parseSchoolEntries } from "../rosters/index.ts";
import type { Snapshot } from "./snapshot.ts";

/** A file's address is the digest of its content, and the log holds the address. */
export async function verifyFile(
  store: Store,
  dataset: Dataset,
  address: string,
  contentName: string,
): Promise<void> {
  try {
    if (digestChunks([await store.columns.read(dataset.keyId, address)]) === address) return;
  } catch (error) {
    if (!(error instanceof ChalklineError)) throw error;
    if (error.code === "NOT_FOUND") {
      if ((await loadRetention(store.db, dataset.id)).destroyed) return;
      throwVerificationError(
        `The key of dataset ${dataset.id} is missing, but the log does not record its destruction.`,
      );
    }
  }
  throwVerificationError(
    `The encrypted file with ${contentName} of dataset ${dataset.id} was altered or deleted.`,
  );
}

/** A unit's key is the HMAC of its id, so the unit directory is verified without the log. */
export function verifyDirectory({ keys }: Store, { units }: Snapshot): void {
  const alteredUnit = units.find(
    ({ key, kind, unitId }) => key !== computePseudonym(keys.pseudonym, kind as UnitKind, unitId),
  );
  if (alteredUnit)
    throwVerificationError(`The directory's record of ${alteredUnit.kind} ${alteredUnit.key} was altered.`);
}

/**
 * A unit's district grants access. Each import logs the digest of all units' districts before and after it, so
 * an import does not hide an earlier alteration. A store of version 0.1.0 logs its first digest when upgraded.
 */
export function verifyDistricts({ districtDigest }: Snapshot, changes: readonly AuditEvent[]): void {
  const emptyDigest = digestChunks([]);
  let expected: string | null = emptyDigest;
  const checkDigest = (actual: string, when: string): void => {
    if (actual !== (expected ?? actual))
      throwVerificationError(`The district of a school or teacher was changed without a log entry, ${when}.`);
  };
  for (const event of changes) {
    if (event.action === "directory.upgraded") {
      checkDigest(event.districtDigest, "before the server last added a district");
      expected = event.districtDigest;
    } else if (event.action === "dataset.imported") {
      if (event.districtDigests)
        checkDigest(event.districtDigests.before, `before dataset ${event.datasetId} was imported`);
      expected = event.districtDigests?.after ?? null;
    }
  }
  expected ??= emptyDigest;
  checkDigest(districtDigest, "since the last import");
}

/** Checks the files under each dataset's key, and returns how many datasets have been destroyed. */
export async function verifyDatasets(store: Store, snapshot: Snapshot): Promise<number> {
  const destroyed = new Set(
    snapshot.retention.filter(({ change }) => change === "destroyed").map(({ datasetId }) => datasetId),
  );
  const reasons = new Map(snapshot.decisions.map(({ correctionId, reason }) => [correctionId, reason]));
  for (const dataset of snapshot.datasets) {
    if (destroyed.has(dataset.id)) {
      if (!(await store.columns.hasKey(dataset.keyId))) continue;
      throwVerificationError(
        `The log records the destruction of dataset ${dataset.id}, but its key exists. Destroy it again.`,
      );
    }
    await verifyFile(store, dataset, dataset.panelDigest, "the student rows");
    const results = await store.db.runResult.findMany({
      where: { run: { datasetId: dataset.id } },
      select: { runId: true, studentFile: true },
    });
    for (const { runId, studentFile } of results)
      if (studentFile) await verifyFile(store, dataset, studentFile, `the students' results in run ${runId}`);
    for (const window of snapshot.rosterWindows.filter(({ datasetId }) => datasetId === dataset.id)) {
      for (const { file } of parseSchoolEntries(window))
        await verifyFile(store, dataset, file, `a school's students in roster window ${window.id}`);
    }
    for (const { datasetId, file, step, windowId } of snapshot.rosterEvents) {
      if (file && datasetId === dataset.id)
        await verifyFile(store, dataset, file, `a "${step}" event in roster window ${windowId}`);
    }
    for (const { id, request } of snapshot.corrections.filter(({ datasetId }) => datasetId === dataset.id)) {
      await verifyFile(store, dataset, request, `correction ${id}`);
      const reason = reasons.get(id);
      if (reason) await verifyFile(store, dataset, reason, `the decision on correction ${id}`);
    }
  }
  return destroyed.size;
}
