import { groupIndexesByKey } from "../../linalg/lists.ts";
import type { Column, Factor } from "../../panel/column.ts";
import { gatherCodes } from "../../arrays/gather.ts";

const GOLDEN_RATIO = 0x9e3779b1;

type Cells = Int32Array | Float64Array;

/** Mixes the bits of each row's cell into its hash. */
function addToHashes(cells: Cells, rows: Int32Array, hashes: Int32Array): void {
  const step = cells.BYTES_PER_ELEMENT / 4;
  const words = new Int32Array(cells.buffer, cells.byteOffset, cells.length * step);
  for (let i = 0; i < rows.length; i++) {
    for (let at = rows[i] * step, end = at + step; at < end; at++) {
      const mixed = Math.imul(hashes[i] ^ words[at], GOLDEN_RATIO);
      hashes[i] = mixed ^ (mixed >>> 15);
    }
  }
}

function isBefore(columns: readonly Cells[], one: number, other: number): boolean {
  for (let j = 0; j < columns.length; j++)
    if (columns[j][one] !== columns[j][other]) return columns[j][one] < columns[j][other];
  return false;
}

/**
 * Puts rows in an order that depends on their values alone, so that every sum is rounded alike however a file was
 * sorted. Rows go by `group`, then by a hash with about one row to each value, so the time is linear.
 */
export function sortRowsCanonically(rows: Int32Array, columns: readonly Column[], group: Factor): Int32Array {
  const cells = columns.map((column) => (column.kind === "factor" ? column.codes : column.values));
  const keys = new Int32Array(rows.length);
  for (const column of cells) addToHashes(column, rows, keys);
  const levels = gatherCodes(group.codes, rows);
  const { starts } = groupIndexesByKey(levels, group.labels.length);
  for (let i = 0; i < keys.length; i++)
    keys[i] = starts[levels[i]] + ((keys[i] >>> 1) % (starts[levels[i] + 1] - starts[levels[i]]));

  const buckets = groupIndexesByKey(keys, keys.length);
  const order = gatherCodes(rows, buckets.items);
  for (let bucket = 0; bucket < keys.length; bucket++) {
    const first = buckets.starts[bucket];
    for (let next = first + 1; next < buckets.starts[bucket + 1]; next++) {
      const row = order[next];
      let at = next;
      for (; at > first && isBefore(cells, row, order[at - 1]); at--) order[at] = order[at - 1];
      order[at] = row;
    }
  }
  return order;
}
