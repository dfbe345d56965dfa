import { ChalklineError } from "@chalkline/estimation/internal";
import {
  computeConsistencyPath,
  throwVerificationError,
  computeInclusionPath,
  joinSubtrees,
  type LeafRange,
  type ProvenEntries,
  splitHashes,
  listPerfectSubtrees,
  toHex,
} from "@chalkline/ledger/internal";
import type { AuditEntry } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { HEAD_ID, verifyHead } from "./head.ts";
import { getAuditLog } from "./log.ts";

export interface SignedHead {
  readonly size: number;
  readonly rootHash: string;
  /** Null while the log is empty. */
  readonly signedNote: string | null;
  readonly publicKey: string;
  readonly keyFingerprint: string;
}

export async function loadCurrentCheckpoint(store: Store): Promise<SignedHead> {
  const { verifier } = getAuditLog(store).signer;
  const head = await store.db.auditHead.findUnique({ where: { id: HEAD_ID } });
  const tree = verifyHead(head, verifier);
  return {
    size: tree.size,
    rootHash: tree.computeRoot().toString("hex"),
    signedNote: head?.checkpoint ?? null,
    publicKey: verifier.toString(),
    keyFingerprint: verifier.fingerprint,
  };
}

/** One query, for a few dozen stored subtree roots at most. */
async function loadPathHashes(store: Store, path: readonly LeafRange[]): Promise<string[]> {
  const subtrees = path.map(listPerfectSubtrees);
  const leaves = subtrees.flat().map(({ lastLeaf }) => lastLeaf);
  // Prisma would plan a new query for each length of list.
  const rows = await store.db.$queryRaw<Pick<AuditEntry, "index" | "hashes">[]>`
    SELECT index, hashes FROM "AuditEntry" WHERE index = ANY(${leaves}::int[])`;
  const stored = new Map(rows.map(({ index, hashes }) => [index, splitHashes(hashes)]));
  const roots = subtrees.map((parts) =>
    parts.map(
      ({ lastLeaf, height }) =>
        stored.get(lastLeaf)?.[height] ?? throwVerificationError(`Log entry ${lastLeaf} is missing.`),
    ),
  );
  return toHex(roots.map(joinSubtrees));
}

export interface Proof {
  readonly size: number;
  readonly hashes: string[];
}

async function resolveTreeSize(store: Store, requestedSize: number | null | undefined): Promise<number> {
  const { size } = await store.db.auditHead.findUniqueOrThrow({
    where: { id: HEAD_ID },
    select: { size: true },
  });
  if (requestedSize != null && requestedSize > size)
    throw new ChalklineError("INVALID_INPUT", `The log has only ${size} entries.`);
  return requestedSize ?? size;
}

/** Proves that entry `index` is in the tree of `atSize` entries (default: the current size). */
export async function proveInclusion(store: Store, index: number, atSize?: number | null): Promise<Proof> {
  const size = await resolveTreeSize(store, atSize);
  if (index < 0 || index >= size) {
    throw new ChalklineError("INVALID_INPUT", `A log of ${size} entries has no entry ${index}.`);
  }
  return { size, hashes: await loadPathHashes(store, computeInclusionPath(index, size)) };
}

/** Proves that the tree of `earlierSize` entries is a prefix of the tree of `atSize` entries. */
export async function proveConsistency(
  store: Store,
  earlierSize: number,
  atSize?: number | null,
): Promise<Proof> {
  const size = await resolveTreeSize(store, atSize);
  if (earlierSize < 1 || earlierSize > size) {
    throw new ChalklineError("INVALID_INPUT", `The earlier size must be from 1 to ${size}.`);
  }
  return { size, hashes: await loadPathHashes(store, computeConsistencyPath(earlierSize, size)) };
}

/** Adds inclusion proofs and the signed checkpoint to `rows`, for offline verification. */
export async function proveEntries(
  store: Store,
  rows: readonly Pick<AuditEntry, "index" | "body">[],
): Promise<ProvenEntries> {
  const { size, signedNote, publicKey } = await loadCurrentCheckpoint(store);
  const entries = await Promise.all(
    rows.map(async ({ index, body }) => ({ body, proof: (await proveInclusion(store, index, size)).hashes })),
  );
  return { publicKey, checkpoint: signedNote ?? throwVerificationError("The log is empty."), entries };
}
