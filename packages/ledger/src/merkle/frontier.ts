import { joinSubtrees, hashNode } from "./hashing.ts";

/** A growing Merkle tree, known only by the roots of the perfect subtrees along its right edge. */
export class Frontier {
  size: number;
  readonly subtrees: Buffer[];

  constructor(size = 0, subtrees: readonly Buffer[] = []) {
    this.size = size;
    this.subtrees = [...subtrees];
  }

  /** Adds a leaf's hash. Returns the roots of the perfect subtrees that end with it, by height from 0. */
  append(leaf: Buffer): Buffer[] {
    const completed = [leaf];
    let root = leaf;
    for (let count = this.size; count % 2 === 1; count = (count - 1) / 2) {
      root = hashNode(this.subtrees.pop() as Buffer, root);
      completed.push(root);
    }
    this.subtrees.push(root);
    this.size++;
    return completed;
  }

  computeRoot(): Buffer {
    return joinSubtrees(this.subtrees);
  }
}

export function computeMerkleRoot(leaves: Iterable<Buffer>): Buffer {
  const frontier = new Frontier();
  for (const leaf of leaves) frontier.append(leaf);
  return frontier.computeRoot();
}
