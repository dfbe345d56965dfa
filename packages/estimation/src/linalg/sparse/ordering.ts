import { IntVector, type PackedLists, groupIndexesByKey } from "../lists.ts";
import type { MemoryLimit } from "../memory.ts";
import { QuotientGraph } from "./quotient-graph.ts";

/**
 * The pattern of a symmetric matrix of small blocks. The first nodes, the leaves, are not joined to one another,
 * and any two other nodes that are joined also share a leaf, so the leaves' neighbours describe it all.
 */
export interface SparsityPattern {
  /** The number of columns of each node. */
  readonly sizes: Int32Array;
  readonly leafNeighbours: PackedLists;
}

export interface Elimination {
  /** Every node. Those past the last boundary are treated as all joined to one another. */
  readonly order: Int32Array;
  /** For each step, the later nodes that its node is joined to once the earlier ones are eliminated. */
  readonly boundaries: PackedLists;
}

/** Once a pivot is adjacent to this fraction of the active nodes, the remainder is treated as dense. */
const DENSE_THRESHOLD = 0.3;

/** The graph that eliminating the leaves gives. */
function joinThroughLeaves({ sizes, leafNeighbours }: SparsityPattern, limit: MemoryLimit): PackedLists {
  const { starts: leafStarts, items: neighbours } = leafNeighbours;
  const leaves = leafStarts.length - 1;
  const leafOf = new Int32Array(neighbours.length);
  for (let leaf = 0; leaf < leaves; leaf++) {
    limit.checkDoubleCount((leafStarts[leaf + 1] - leafStarts[leaf]) ** 2);
    for (let at = leafStarts[leaf]; at < leafStarts[leaf + 1]; at++) leafOf[at] = leaf;
  }
  const occurrences = groupIndexesByKey(neighbours, sizes.length);
  const starts = new Int32Array(sizes.length + 1);
  const joined = new IntVector();
  const seenBy = new Int32Array(sizes.length).fill(-1);
  for (let node = leaves; node < sizes.length; node++) {
    seenBy[node] = node;
    const joinedToAll = joined.length + sizes.length - leaves - 1;
    for (
      let m = occurrences.starts[node];
      m < occurrences.starts[node + 1] && joined.length < joinedToAll;
      m++
    ) {
      const leaf = leafOf[occurrences.items[m]];
      for (let at = leafStarts[leaf], end = leafStarts[leaf + 1]; at < end; at++) {
        const other = neighbours[at];
        if (seenBy[other] !== node) joined.push(other);
        seenBy[other] = node;
      }
    }
    starts[node + 1] = joined.length;
    limit.checkDoubleCount(joined.length);
  }
  return { starts, items: joined.items };
}

/** An order with little fill: the leaves, then the rest by minimum degree. */
export function orderElimination(pattern: SparsityPattern, limit: MemoryLimit): Elimination {
  const nodes = pattern.sizes.length;
  const leaves = pattern.leafNeighbours.starts.length - 1;
  const order = new Int32Array(nodes);
  for (let leaf = 0; leaf < leaves; leaf++) order[leaf] = leaf;
  const starts = new Int32Array(nodes + 1);
  starts.set(pattern.leafNeighbours.starts);
  const boundaries = new IntVector(pattern.leafNeighbours.items);

  const graph = new QuotientGraph(joinThroughLeaves(pattern, limit), leaves, boundaries);
  let steps = leaves;
  while (graph.activeCount > 0) {
    const { pivot, degree } = graph.eliminateNext();
    order[steps++] = pivot;
    starts[steps] = boundaries.length;
    // Every active node has at least the pivot's degree.
    limit.checkDoubleCount(boundaries.length + degree * graph.activeCount);
    if (degree > DENSE_THRESHOLD * graph.activeCount) break;
  }
  for (let node = leaves, step = steps; node < nodes; node++) {
    if (!graph.isEliminated(node)) order[step++] = node;
  }
  return { order, boundaries: { starts: starts.subarray(0, steps + 1), items: boundaries.items } };
}
