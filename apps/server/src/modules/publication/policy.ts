import { type AuditAction, openEntries, requireEvent } from "@chalkline/ledger/internal";
import type { Actor } from "../../core/audit/actor.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import { proveEntries } from "../../core/audit/proofs.ts";
import { loadVerifiedEntries } from "../../core/audit/verified-entries.ts";
import { withAdvisoryLock } from "../../platform/store/advisory-lock.ts";
import type { Store } from "../../platform/store/store.ts";
import type { PublicationCheck } from "./types.ts";

/** The setting lives in the log alone, so it cannot change unseen. */
export async function requiresSignOff(store: Store): Promise<boolean> {
  const where = { action: "policy.changed" };
  const latest = await store.db.auditEntry.findFirst({ where, orderBy: { index: "desc" } });
  if (!latest) return false;
  const entries = openEntries(await proveEntries(store, [latest]), getAuditLog(store).signer.verifier);
  return requireEvent(entries, "policy.changed").requireSignOff;
}

export function setRequireSignOff(store: Store, actor: Actor, requireSignOff: boolean): Promise<void> {
  return withAdvisoryLock(store, (tx) =>
    getAuditLog(store).append(tx, actor, { action: "policy.changed", requireSignOff }),
  );
}

/** Looks in the log for the sign-off `action` about `subjectTag`. Returns no check if sign-off is not required. */
export async function checkSignOff(
  store: Store,
  action: AuditAction,
  subjectTag: string,
): Promise<PublicationCheck[]> {
  if (!(await requiresSignOff(store))) return [];
  const signOff = (await loadVerifiedEntries(store, [action], subjectTag)).at(0);
  const detail = signOff ? `Signed off by ${signOff.actor?.email}.` : "It needs a reviewer's sign-off.";
  return [{ name: "sign-off", passed: signOff !== undefined, detail }];
}
