import { type AuditAction, type LogEntry, openEntries, type ProvenEntries } from "@chalkline/ledger/internal";
import type { Prisma } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { getAuditLog } from "./log.ts";
import { proveEntries } from "./proofs.ts";

/** The entries that meet any of the conditions, oldest first. */
export async function proveEvents(
  store: Store,
  anyOf: Prisma.AuditEntryWhereInput[],
): Promise<ProvenEntries> {
  const rows = await store.db.auditEntry.findMany({
    where: { OR: anyOf },
    select: { index: true, body: true },
  });
  // Sorted here: with ORDER BY, the planner may scan the whole log by its primary key.
  return proveEntries(
    store,
    rows.sort((a, b) => a.index - b.index),
  );
}

export async function loadVerifiedEntries(
  store: Store,
  actions: readonly AuditAction[],
  tag: string,
): Promise<LogEntry[]> {
  const proven = await proveEvents(store, [{ action: { in: [...actions] }, about: { has: tag } }]);
  return openEntries(proven, getAuditLog(store).signer.verifier);
}
