import {
  throwVerificationError,
  Frontier,
  type NoteVerifier,
  openCheckpoint,
  splitHashes,
} from "@chalkline/ledger/internal";
import type { AuditHead } from "../../platform/database/prisma.ts";

export const HEAD_ID = 1;

/** Verifies `head` against its signed checkpoint. Appending to an unverified head would sign tampered data. */
export function verifyHead(head: AuditHead | null | undefined, verifier: NoteVerifier): Frontier {
  if (!head) return throwVerificationError("The log's head has been deleted.");
  const frontier = new Frontier(head.size, splitHashes(head.frontier));
  if (head.checkpoint === null) {
    return head.size === 0
      ? new Frontier()
      : throwVerificationError("The log's signed checkpoint has been deleted.");
  }
  const signed = openCheckpoint(head.checkpoint, verifier, "The log's checkpoint");
  if (signed.size !== head.size) {
    throwVerificationError(
      `The log's head says ${head.size} entries, but its checkpoint was signed for ${signed.size}.`,
    );
  }
  if (!signed.root.equals(frontier.computeRoot()))
    throwVerificationError("The log's head does not match its signed checkpoint.");
  return frontier;
}
