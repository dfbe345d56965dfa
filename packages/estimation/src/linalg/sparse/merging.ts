import { type PackedLists, groupIndexesByKey } from "../lists.ts";
import type { Elimination } from "./ordering.ts";

/** How many times more an entry costs when it is scattered than inside the dense kernel. */
const SCATTER_COST = 10;
/** A boundary shorter than this is cheap whichever way it is handled. */
const MIN_MERGE_BOUNDARY = 12;

/**
 * Joins each step to the group of its parent wherever padding it with zeros is cheaper than scattering its update.
 * Returns, for each step, the steps of the group that ends with it. The dense remainder is one group.
 */
export function mergeSteps({ order, boundaries }: Elimination, sizes: Int32Array): PackedLists {
  const nodes = order.length;
  const sparseSteps = boundaries.starts.length - 1;
  const stepOf = new Int32Array(nodes);
  for (let step = 0; step < nodes; step++) stepOf[order[step]] = step;

  const lastOfGroup = new Int32Array(nodes).fill(nodes - 1);
  const heights = new Int32Array(nodes);
  for (let step = sparseSteps; step < nodes; step++) heights[nodes - 1] += sizes[order[step]];

  for (let step = sparseSteps - 1; step >= 0; step--) {
    const size = sizes[order[step]];
    let parent = nodes - 1;
    let height = 0;
    for (let at = boundaries.starts[step]; at < boundaries.starts[step + 1]; at++) {
      parent = Math.min(parent, stepOf[boundaries.items[at]]);
      height += sizes[boundaries.items[at]];
    }
    const group = lastOfGroup[parent];
    const merges = height >= MIN_MERGE_BOUNDARY && SCATTER_COST * height ** 2 > heights[group] ** 2;
    lastOfGroup[step] = merges ? group : step;
    if (merges) heights[group] += size;
    else heights[step] = size + height;
  }
  return groupIndexesByKey(lastOfGroup, nodes);
}
