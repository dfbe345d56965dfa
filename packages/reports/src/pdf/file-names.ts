import { hash } from "node:crypto";
import type { UnitDocument } from "./types.ts";

/** Ids that stay distinct on a case-insensitive file system. They have no hyphen, which all other names have. */
const VERBATIM_ID = /^[A-Z0-9]{1,40}$/;

/** A portable file name that differs for any two documents of a release. */
export function buildFileName(
  { kind, unitId }: Pick<UnitDocument, "kind" | "unitId">,
  isSimulated: boolean,
): string {
  const name = VERBATIM_ID.test(unitId)
    ? unitId
    : `${unitId.replace(/[^a-zA-Z0-9]+/g, "-").slice(0, 40)}-${hash("sha256", JSON.stringify(unitId)).slice(0, 16)}`;
  return `${isSimulated ? "simulated-" : ""}${kind}-${name}.pdf`;
}
