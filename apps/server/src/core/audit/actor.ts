import type { LogEntry } from "@chalkline/ledger/internal";
import { type Role, ROLE_POLICIES } from "../roles/role-policies.ts";

const SYSTEM_PURPOSE = "requested work";

/** The author of a log entry; null for an anonymous user. */
export type Actor = {
  readonly id: string;
  readonly email: string;
  readonly role: Role | "system";
  readonly purpose?: string;
} | null;

/** The actor of `run.finished` entries. Receipts include that entry, so it must not name a user. */
export const WORKER: Actor = { id: "worker", email: "worker", role: "system" };

export function buildAttribution(actor: Actor): Pick<LogEntry, "actor" | "purpose"> {
  if (!actor) return { actor: null, purpose: "unknown" };
  const { id, email, role } = actor;
  const purpose = actor.purpose ?? (role === "system" ? SYSTEM_PURPOSE : ROLE_POLICIES[role].defaultPurpose);
  // The purpose is the caller's own text, and a word with a digit in it could be a student's id or score.
  return {
    actor: { id, email, role },
    purpose: purpose.replace(/\S+/g, (word) => (/\d/.test(word) ? "#" : word)),
  };
}
