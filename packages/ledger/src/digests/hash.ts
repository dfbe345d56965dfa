import { createHash } from "node:crypto";
import canonicalize from "canonicalize";

/** The one spelling of a JSON value that RFC 8785 allows. */
export function toCanonicalJson(value: unknown): string {
  return canonicalize(value) as string;
}

/** SHA-256, in hexadecimal, of the chunks end to end. */
export function digestChunks(chunks: Iterable<Uint8Array | string>): string {
  const hash = createHash("sha256");
  for (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

export function computeJsonDigest(value: unknown): string {
  return digestChunks([toCanonicalJson(value)]);
}
