import { createHash } from "node:crypto";

// RFC 6962 section 2.1 as its recursions, sharing nothing with the code under test.
const computeSha256 = (...parts: Uint8Array[]) => createHash("sha256").update(Buffer.concat(parts)).digest();

function findSplitIndex(count: number) {
  let power = 1;
  while (power * 2 < count) power *= 2;
  return power;
}

export function computeNaiveRoot(leaves: Buffer[]): Buffer {
  if (leaves.length === 0) return computeSha256();
  if (leaves.length === 1) return computeSha256(Buffer.of(0), leaves[0]);
  const k = findSplitIndex(leaves.length);
  return computeSha256(Buffer.of(1), computeNaiveRoot(leaves.slice(0, k)), computeNaiveRoot(leaves.slice(k)));
}

export function computeNaiveInclusion(index: number, leaves: Buffer[]): Buffer[] {
  if (leaves.length === 1) return [];
  const k = findSplitIndex(leaves.length);
  const [left, right] = [leaves.slice(0, k), leaves.slice(k)];
  return index < k
    ? [...computeNaiveInclusion(index, left), computeNaiveRoot(right)]
    : [...computeNaiveInclusion(index - k, right), computeNaiveRoot(left)];
}

export function computeNaiveConsistency(earlier: number, leaves: Buffer[], isWhole = true): Buffer[] {
  if (earlier === leaves.length) return isWhole ? [] : [computeNaiveRoot(leaves)];
  const k = findSplitIndex(leaves.length);
  const [left, right] = [leaves.slice(0, k), leaves.slice(k)];
  return earlier <= k
    ? [...computeNaiveConsistency(earlier, left, isWhole), computeNaiveRoot(right)]
    : [...computeNaiveConsistency(earlier - k, right, false), computeNaiveRoot(left)];
}
