/** Lists of integers, one after another: list i is `items` from `starts[i]` up to `starts[i + 1]`. */
export interface PackedLists {
  readonly starts: Int32Array;
  readonly items: Int32Array;
}

/** For each key from 0 to `count` − 1, the positions that hold it, in order: a counting sort. */
export function groupIndexesByKey(keys: Int32Array, count: number): PackedLists {
  const starts = new Int32Array(count + 1);
  for (let i = 0; i < keys.length; i++) starts[keys[i] + 1]++;
  for (let key = 0; key < count; key++) starts[key + 1] += starts[key];
  const next = starts.slice(0, count);
  const items = new Int32Array(keys.length);
  for (let i = 0; i < keys.length; i++) items[next[keys[i]]++] = i;
  return { starts, items };
}

/** A growable array of 32-bit integers. */
export class IntVector {
  items: Int32Array;
  length: number;

  constructor(first: ArrayLike<number> = []) {
    this.items = new Int32Array(first.length + 1024);
    this.items.set(first);
    this.length = first.length;
  }

  push(item: number): void {
    if (this.length === this.items.length) {
      const larger = new Int32Array(2 * this.length);
      larger.set(this.items);
      this.items = larger;
    }
    this.items[this.length++] = item;
  }

  sortFrom(start: number): void {
    if (this.length - start > 1) this.items.subarray(start, this.length).sort();
  }
}
