import { groupIndexesByKey } from "../../linalg/lists.ts";
import { gatherCodes } from "../../arrays/gather.ts";
import type { Grouping } from "./design.ts";

/** A grouping in which every level has rows. */
export interface Partition extends Grouping {
  /** Each level's first row. */
  readonly firstRows: Int32Array;
}

/** Renumbers the levels that have rows, in their order. */
export function dropUnusedLevels({ codes, levels }: Grouping): Partition {
  const first = new Int32Array(levels).fill(-1);
  for (let row = codes.length - 1; row >= 0; row--) first[codes[row]] = row;
  const renumbered = new Int32Array(levels);
  let used = 0;
  for (let level = 0; level < levels; level++) {
    if (first[level] < 0) continue;
    renumbered[level] = used;
    first[used++] = first[level];
  }
  return {
    codes: used === levels ? codes : gatherCodes(renumbered, codes),
    levels: used,
    firstRows: first.slice(0, used),
  };
}

/** Whether all the rows of each level of `inner` have the same one of `codes`. */
export function isNestedIn(inner: Partition, codes: Int32Array): boolean {
  const byLevel = gatherCodes(codes, inner.firstRows);
  const innerCodes = inner.codes;
  for (let row = 0; row < codes.length; row++) if (byLevel[innerCodes[row]] !== codes[row]) return false;
  return true;
}

/** The combinations that occur, in the order of `one`'s levels. In `other`, the code −1 counts as a level. */
export function crossGroupings(one: Partition, other: Grouping): Partition {
  if (one.codes === other.codes || isNestedIn(one, other.codes)) return one;
  const { starts, items: rows } = groupIndexesByKey(one.codes, one.levels);
  const codes = new Int32Array(rows.length);
  const firstRows = new Int32Array(rows.length);
  const latest = new Int32Array(other.levels + 1).fill(-1);
  let levels = 0;
  for (let level = 0; level < one.levels; level++) {
    const firstOfLevel = levels;
    for (let at = starts[level]; at < starts[level + 1]; at++) {
      const row = rows[at];
      const slot = other.codes[row] + 1;
      if (latest[slot] < firstOfLevel) {
        firstRows[levels] = row;
        latest[slot] = levels++;
      }
      codes[row] = latest[slot];
    }
  }
  return { codes, levels, firstRows: firstRows.slice(0, levels) };
}

/** Groups equal numbers among every `step`th of `values`, from `start`, in order of appearance. */
export function groupEqualValues(values: Float64Array, start: number, step: number): Grouping {
  const codes = new Int32Array(values.length / step);
  const known = new Map<number, number>();
  for (let row = 0, previous = NaN, code = 0; row < codes.length; row++) {
    const value = values[start + row * step];
    if (value !== previous) {
      code = known.get(value) ?? known.size;
      known.set(value, code);
      previous = value;
    }
    codes[row] = code;
  }
  return { codes, levels: known.size };
}

/** For each level of `one`, a number that it shares with all the levels that chains of shared rows join it to. */
export function labelConnectedComponents(one: Grouping, other: Grouping): Int32Array {
  const parents = new Int32Array(one.levels + other.levels).map((_, node) => node);
  const findRoot = (start: number): number => {
    let node = start;
    while (parents[node] !== node) node = parents[node] = parents[parents[node]];
    return node;
  };
  for (let row = 0; row < one.codes.length; row++)
    parents[findRoot(one.codes[row])] = findRoot(one.levels + other.codes[row]);
  return parents.slice(0, one.levels).map(findRoot);
}
