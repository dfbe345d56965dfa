import type { UnitKind } from "@chalkline/estimation/internal";
import { createHmac } from "node:crypto";

export type IdKind = UnitKind | "student" | "class" | "principal";

/** One distinct capital letter for each kind. Stored keys and estimate ids contain it. */
const PREFIXES: Record<IdKind, string> = {
  teacher: "T",
  school: "S",
  district: "D",
  student: "P",
  class: "C",
  principal: "H",
};

/** An HMAC of `id`, stable across a store's datasets. Without `key` it reveals neither the id nor its sort order. */
export function computePseudonym(key: Uint8Array, kind: IdKind, id: string): string {
  const digest = createHmac("sha256", key).update(`${kind}:${id}`).digest("hex");
  return `${PREFIXES[kind]}-${digest.slice(0, 16)}`;
}

export function isPseudonymOfKind(pseudonym: string, kind: IdKind): boolean {
  return pseudonym.startsWith(`${PREFIXES[kind]}-`);
}
