import { HASH_BYTES, hashNode } from "./hashing.ts";
import { computeConsistencyPath, computeInclusionPath } from "./paths.ts";

export interface TreeHead {
  readonly size: number;
  readonly root: Buffer;
}

const areHashes = (hashes: readonly Buffer[]): boolean => hashes.every(({ length }) => length === HASH_BYTES);
const areCounts = (counts: readonly number[]): boolean =>
  counts.every((count) => Number.isSafeInteger(count) && count >= 0);

/** The root that a proof leads to, or null if the proof has the wrong shape for `index` and `size`. */
export function computeRootFromInclusion(
  leaf: Buffer,
  index: number,
  size: number,
  proof: readonly Buffer[],
): Buffer | null {
  if (!areCounts([index, size]) || index >= size || !areHashes([leaf, ...proof])) return null;
  const path = computeInclusionPath(index, size);
  if (path.length !== proof.length) return null;
  return path.reduce(
    (root, { start }, step) => (start > index ? hashNode(root, proof[step]) : hashNode(proof[step], root)),
    leaf,
  );
}

export function verifyInclusion(
  leaf: Buffer,
  index: number,
  proof: readonly Buffer[],
  tree: TreeHead,
): boolean {
  return computeRootFromInclusion(leaf, index, tree.size, proof)?.equals(tree.root) ?? false;
}

/** Whether `later` is `earlier` with leaves added at the end, and no other change. */
export function verifyConsistency(earlier: TreeHead, later: TreeHead, proof: readonly Buffer[]): boolean {
  if (!areCounts([earlier.size, later.size]) || earlier.size === 0 || earlier.size > later.size) return false;
  const path = computeConsistencyPath(earlier.size, later.size);
  if (path.length !== proof.length) return false;
  if (path.length > 0 && !areHashes([earlier.root, ...proof])) return false;

  let earlierRoot = earlier.root;
  let laterRoot = earlier.root;
  path.forEach(({ end }, step) => {
    if (end === earlier.size) {
      earlierRoot = laterRoot = proof[step];
    } else if (end > earlier.size) {
      laterRoot = hashNode(laterRoot, proof[step]);
    } else {
      earlierRoot = hashNode(proof[step], earlierRoot);
      laterRoot = hashNode(proof[step], laterRoot);
    }
  });
  return earlierRoot.equals(earlier.root) && laterRoot.equals(later.root);
}
