import { throwVerificationError } from "@chalkline/ledger/internal";
import type { Store } from "../../platform/store/store.ts";
import {
  runInSubprocessIfLarge,
  runWithConcurrencyLimit,
} from "../../platform/subprocess/concurrency-limit.ts";
import {
  computeStoredRowsDigest,
  findIntegrityError,
  type IntegrityCheckInput,
  loadVerifiedModelRun,
  readStoredRows,
  type StoredRows,
} from "../runs/index.ts";

/** Throws unless a model run's stored rows have the digests of its `finished` event. */
export async function verifyStoredRows(
  store: Store,
  logged: Omit<IntegrityCheckInput, keyof StoredRows>,
): Promise<void> {
  const check = { ...logged, ...(await readStoredRows(store, logged.run.id)) };
  const entry = new URL("./check-rows.worker.js", import.meta.url);
  const integrityError = await runInSubprocessIfLarge(check.estimatePages, entry, findIntegrityError, check);
  if (integrityError !== null) throwVerificationError(integrityError);
}

/**
 * Throws unless a model run's records and rows match the signed log. It fits nothing.
 * Rows that have the logged `rowsDigest` are not decoded. It also differs once a migration has added a column.
 */
export function verifyStoredRun(store: Store, runId: string, rowsDigest: string | null): Promise<void> {
  return runWithConcurrencyLimit(async () => {
    const logged = await loadVerifiedModelRun(store, runId);
    if ((await computeStoredRowsDigest(store, runId)) !== rowsDigest) await verifyStoredRows(store, logged);
  });
}
