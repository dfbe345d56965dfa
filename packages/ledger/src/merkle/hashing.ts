import { hash } from "node:crypto";

export const HASH_BYTES = 32;

const nodeInput = new Uint8Array(1 + 2 * HASH_BYTES).fill(1, 0, 1);

// Buffer.from(string) uses Node's buffer pool, which takes half the time of allocating a buffer per hash.
const computeSha256 = (data: Uint8Array | string): Buffer =>
  Buffer.from(hash("sha256", data, "binary"), "binary");

/** RFC 6962 prefixes leaves and nodes differently, so that neither can pass for the other. */
export function hashLeaf(leaf: Uint8Array | string): Buffer {
  if (typeof leaf === "string") return computeSha256(`\0${leaf}`);
  const input = Buffer.allocUnsafe(1 + leaf.length);
  input[0] = 0;
  input.set(leaf, 1);
  return computeSha256(input);
}

export function hashNode(left: Uint8Array, right: Uint8Array): Buffer {
  nodeInput.set(left, 1);
  nodeInput.set(right, 1 + HASH_BYTES);
  return computeSha256(nodeInput);
}

/** The root over adjacent perfect subtrees, given largest first. */
export function joinSubtrees(roots: readonly Buffer[]): Buffer {
  return roots.length === 0 ? computeSha256("") : roots.reduceRight((right, left) => hashNode(left, right));
}

export function splitHashes(joined: Uint8Array): Buffer[] {
  return Array.from({ length: Math.floor(joined.length / HASH_BYTES) }, (_, position) =>
    Buffer.from(joined.subarray(position * HASH_BYTES, (position + 1) * HASH_BYTES)),
  );
}
