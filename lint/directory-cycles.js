import { extname } from "node:path";

/** The two children of the deepest common directory that contain the paths `from` and `to`. */
function findSiblings(from, to) {
  const [fromSegments, toSegments] = [from.split("/"), to.split("/")];
  const depth = fromSegments.findIndex((segment, index) => segment !== toSegments[index]) + 1;
  return [fromSegments, toSegments].map((segments) => segments.slice(0, depth).join("/"));
}

/** Breadth-first search for the shortest cycle through `start`, as a list of nodes that ends with `start`. */
function findShortestCycle(graph, start) {
  const paths = new Map([[start, [start]]]);
  for (const [node, path] of paths) {
    for (const next of graph.get(node)?.keys() ?? []) {
      if (next === start) return [...path, start];
      if (!paths.has(next)) paths.set(next, [...path, next]);
    }
  }
  return undefined;
}

/**
 * Finds cycles among the children of each directory, where a subdirectory and all that it contains is one node.
 * dependency-cruiser's folder scope misses those that pass through different subdirectories of a node.
 *
 * @param imports Pairs of importing and imported file paths.
 * @returns Each cycle as a list of edges, with the imports that cause each edge.
 */
export function findDirectoryCycles(imports) {
  const graph = new Map();
  for (const pair of imports) {
    const [from, to] = findSiblings(...pair);
    graph.getOrInsert(from, new Map()).getOrInsert(to, []).push(pair);
  }
  const cycles = new Map();
  for (const start of graph.keys()) {
    const nodes = findShortestCycle(graph, start);
    // A cycle of files alone is reported by the no-file-cycle rule.
    if (!nodes || nodes.every((node) => extname(node))) continue;
    const edges = nodes
      .slice(1)
      .map((to, i) => ({ from: nodes[i], to, imports: graph.get(nodes[i]).get(to) }));
    cycles.set(nodes.slice(1).sort().join(), edges);
  }
  return [...cycles.values()];
}
