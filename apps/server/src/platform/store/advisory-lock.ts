import type { Transaction } from "../database/prisma.ts";
import type { Store } from "./store.ts";

/** Arbitrary, but distinct from every other advisory lock key. */
const ADVISORY_LOCK_KEY = 0x63686c6b;

/**
 * Serialises check-then-write transactions across processes, until `tx` ends.
 * Such transactions are rare, so they share one lock.
 */
export async function acquireAdvisoryLock(tx: Transaction): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(${ADVISORY_LOCK_KEY}::bigint)`;
}

export function withAdvisoryLock<Result>(
  store: Store,
  work: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  return store.transaction((tx) => acquireAdvisoryLock(tx).then(() => work(tx)));
}
