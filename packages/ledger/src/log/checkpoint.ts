import { throwVerificationError } from "../failure.ts";
import type { TreeHead } from "../merkle/proofs.ts";
import type { NoteSigner, NoteVerifier } from "./signed-note.ts";

// c2sp.org/tlog-checkpoint: the origin, the size, the root, then any extension lines.
const CHECKPOINT = /^([^\n]+)\n(0|[1-9]\d{0,14})\n([A-Za-z0-9+/]{43}=)\n/;

export function signCheckpoint({ size, root }: TreeHead, signer: NoteSigner): string {
  return signer.sign(`${signer.verifier.name}\n${size}\n${root.toString("base64")}\n`);
}

/** Verifies the signature and returns the tree head. `subjectName` names the note in error messages. */
export function openCheckpoint(note: string, verifier: NoteVerifier, subjectName: string): TreeHead {
  const text = verifier.open(note, subjectName);
  const [, origin, size, root] =
    CHECKPOINT.exec(text) ?? throwVerificationError(`${subjectName} is not a checkpoint.`);
  if (origin !== verifier.name) throwVerificationError(`${subjectName} is of another log.`);
  return { size: Number(size), root: Buffer.from(root, "base64") };
}
