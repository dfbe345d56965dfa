/** The leaves from `start` up to, but without, `end`. Each hash in a proof is the root over one such range. */
export interface LeafRange {
  readonly start: number;
  readonly end: number;
}

/** The perfect subtree of 2^height leaves that ends with `lastLeaf`. */
export interface Subtree {
  readonly lastLeaf: number;
  readonly height: number;
}

// Sizes go past 2^32, where JavaScript's bit operators stop.
function floorLog2(leaves: number): number {
  let height = 0;
  while (2 ** (height + 1) <= leaves) height++;
  return height;
}

/** Walks from the root toward the leaf `index` until `isTarget(node)`. Siblings are listed from the bottom up. */
function descendTree(
  index: number,
  size: number,
  isTarget: (node: LeafRange) => boolean,
): { node: LeafRange; siblings: LeafRange[] } {
  const siblings: LeafRange[] = [];
  let node: LeafRange = { start: 0, end: size };
  while (!isTarget(node)) {
    const middle = node.start + 2 ** floorLog2(node.end - node.start - 1);
    const left = { start: node.start, end: middle };
    const right = { start: middle, end: node.end };
    siblings.unshift(index < middle ? right : left);
    node = index < middle ? left : right;
  }
  return { node, siblings };
}

/** RFC 6962 section 2.1.1, for `index` < `size`. */
export function computeInclusionPath(index: number, size: number): LeafRange[] {
  return descendTree(index, size, ({ start, end }) => end - start === 1).siblings;
}

/** RFC 6962 section 2.1.2, for 0 < `earlierSize` ≤ `size`. */
export function computeConsistencyPath(earlierSize: number, size: number): LeafRange[] {
  const { node, siblings } = descendTree(earlierSize - 1, size, ({ end }) => end === earlierSize);
  // A node that starts at 0 is the whole earlier tree, whose root the verifier has.
  return node.start === 0 ? siblings : [node, ...siblings];
}

/** The perfect subtrees that make up a range of a path, largest first. */
export function listPerfectSubtrees({ start, end }: LeafRange): Subtree[] {
  if (start === end) return [];
  const height = floorLog2(end - start);
  const next = start + 2 ** height;
  return [{ lastLeaf: next - 1, height }, ...listPerfectSubtrees({ start: next, end })];
}
