import type { Correction as RowCorrection } from "@chalkline/intake/internal";
import type { Correction, CorrectionDecision, Transaction } from "../../platform/database/prisma.ts";
import { readEncryptedJson, writeEncryptedJson } from "../../platform/files/encrypted-json.ts";
import type { Store } from "../../platform/store/store.ts";

// Anything that could identify a student is encrypted with the dataset's key, and is destroyed with it.

export interface CorrectionRequest {
  readonly change: RowCorrection;
  readonly reason: string;
}

/** A store, or its column files and an open transaction. */
type DetailsSource = Pick<Store, "columns"> & { readonly db: Transaction };

async function loadKeyId({ db }: DetailsSource, datasetId: string): Promise<string> {
  return (await db.dataset.findUniqueOrThrow({ where: { id: datasetId }, select: { keyId: true } })).keyId;
}

/** Returns the file's address. */
export async function writeDetails(store: Store, datasetId: string, details: object): Promise<string> {
  return writeEncryptedJson(store.columns, await loadKeyId(store, datasetId), details);
}

async function readDetails<Details>(
  store: DetailsSource,
  datasetId: string,
  address: string,
): Promise<Details | null> {
  const keyId = await loadKeyId(store, datasetId);
  if (!(await store.columns.hasKey(keyId))) return null;
  return readEncryptedJson<Details>(store.columns, keyId, address);
}

/** Null once the dataset's key is destroyed. */
export function readRequest(
  store: DetailsSource,
  { datasetId, request }: Correction,
): Promise<CorrectionRequest | null> {
  return readDetails(store, datasetId, request);
}

export async function readReason(
  store: Store,
  { datasetId }: Correction,
  { reason }: CorrectionDecision,
): Promise<string | null> {
  return (await readDetails<{ reason: string }>(store, datasetId, reason))?.reason ?? null;
}
