import * as z from "zod";
import { throwVerificationError, parseEvidence } from "../failure.ts";
import { hashLeaf } from "../merkle/hashing.ts";
import { verifyInclusion } from "../merkle/proofs.ts";
import { openCheckpoint } from "./checkpoint.ts";
import { type LogEntry, logEntry } from "./entry.ts";
import { type AuditAction, digestSchema, type EventOf } from "./events.ts";
import { NoteVerifier } from "./signed-note.ts";

/** Entries, each with the hashes that lead from it to a signed checkpoint. */
export const provenEntriesSchema = z.strictObject({
  publicKey: z.string(),
  checkpoint: z.string(),
  entries: z.array(z.strictObject({ body: z.string(), proof: z.array(digestSchema) })),
});

export type ProvenEntries = z.output<typeof provenEntriesSchema>;

export const decodeHexHashes = (hashes: readonly string[]): Buffer[] =>
  hashes.map((hash) => Buffer.from(hash, "hex"));
export const toHex = (hashes: readonly Buffer[]): string[] => hashes.map((hash) => hash.toString("hex"));

/** Parses the evidence's public key. Throws unless it matches `trustedKey` (a key or a fingerprint), if given. */
export function getTrustedVerifier({ publicKey }: ProvenEntries, trustedKey?: string): NoteVerifier {
  const verifier = NoteVerifier.parse(publicKey);
  const expectedKey = trustedKey?.trim() ?? publicKey;
  const fingerprint = /^[\da-f]{64}$/i.test(expectedKey)
    ? expectedKey.toLowerCase()
    : NoteVerifier.parse(expectedKey).fingerprint;
  if (fingerprint !== verifier.fingerprint) {
    throwVerificationError(
      `It was signed by the key ${verifier.fingerprint}, which is not the key you gave.`,
    );
  }
  return verifier;
}

export function openEntries(proven: ProvenEntries, verifier: NoteVerifier): LogEntry[] {
  const tree = openCheckpoint(proven.checkpoint, verifier, "The checkpoint");
  return proven.entries.map(({ body, proof }) => {
    const entry = parseEvidence(logEntry, body, "A log entry");
    if (verifyInclusion(hashLeaf(body), entry.index, decodeHexHashes(proof), tree)) return entry;
    return throwVerificationError(
      `Log entry ${entry.index} (${entry.event.action}) is not in the signed log.`,
    );
  });
}

export function requireEvent<Action extends AuditAction>(
  entries: readonly LogEntry[],
  action: Action,
): EventOf<Action> {
  const entry = entries.find(({ event }) => event.action === action);
  return (entry ?? throwVerificationError(`The log entry for ${action} is missing.`))
    .event as EventOf<Action>;
}
