import { gatherCodes } from "./gather.ts";

export interface Grouping {
  /** Positions, ordered by their keys. Ties keep their order. */
  readonly order: Int32Array;
  /** Group g is `order[starts[g]]` up to `order[starts[g + 1]]`. */
  readonly starts: Int32Array;
}

/** Groups positions by small integer keys, the first key varying slowest, in linear time. */
export function sortIntoGroups(keys: readonly Int32Array[]): Grouping {
  return sortPacked(packKeys(keys));
}

function sortPacked(packed: readonly PackedKey[]): Grouping {
  let order: Int32Array | undefined;
  for (const key of packed.toReversed()) order = sortByCounting(key, order);
  order ??= new Int32Array();
  const isStart = new Uint8Array(order.length + 1);
  for (const key of packed) markChanges(gatherCodes(key.codes, order), isStart);
  isStart[0] = isStart[order.length] = 1;
  const starts: number[] = [];
  for (let i = 0; i < isStart.length; i++) if (isStart[i]) starts.push(i);
  return { order, starts: Int32Array.from(starts) };
}

/** The number of each position's group, for positions that are already in the groups' order. */
export function expandGroupCodes(starts: Int32Array): Int32Array {
  const codes = new Int32Array(starts[starts.length - 1] - starts[0]);
  for (let group = 1; group + 1 < starts.length; group++)
    codes.fill(group, starts[group] - starts[0], starts[group + 1] - starts[0]);
  return codes;
}

export function countCodes(codes: Int32Array, size: number): Int32Array {
  const counts = new Int32Array(size);
  for (let i = 0; i < codes.length; i++) counts[codes[i]]++;
  return counts;
}

/** Numbers the combinations of keys from 0, in their order. `first` holds the first position of each. */
export function computeDenseCodes(keys: readonly Int32Array[]): { codes: Int32Array; first: Int32Array } {
  const packed = packKeys(keys);
  if (packed.length === 1) return compactCodes(packed[0]);
  const { order, starts } = sortPacked(packed);
  const sorted = expandGroupCodes(starts);
  const codes = new Int32Array(order.length);
  for (let i = 0; i < order.length; i++) codes[order[i]] = sorted[i];
  return { codes, first: gatherCodes(order, starts.subarray(0, -1)) };
}

interface PackedKey {
  readonly codes: Int32Array;
  size: number;
}

/** Packs adjacent keys into one mixed-radix key while its range is at most the key length, saving a sort pass each. */
function packKeys(keys: readonly Int32Array[]): PackedKey[] {
  const packed: PackedKey[] = [];
  for (const key of keys) {
    const [min, size] = computeRange(key);
    if (size === 1 && packed.length > 0) continue;
    let last = packed.at(-1);
    if (!last || last.size * size > key.length)
      packed.push((last = { codes: new Int32Array(key.length), size: 1 }));
    appendDigit(last.codes, key, min, size);
    last.size *= size;
  }
  return packed;
}

/** Appends `key` to `codes` in place as a mixed-radix digit with `size` values starting at `min`. */
export function appendDigit(codes: Int32Array, key: Int32Array, min: number, size: number): void {
  for (let i = 0; i < key.length; i++) codes[i] = codes[i] * size + key[i] - min;
}

/** Renumbers the codes that occur from 0, in place. */
function compactCodes({ codes, size }: PackedKey): { codes: Int32Array; first: Int32Array } {
  const firsts = findFirstIndexes(codes, size);
  const numbers = new Int32Array(size);
  let count = 0;
  for (let code = 0; code < size; code++)
    if (firsts[code] >= 0) firsts[(numbers[code] = count++)] = firsts[code];
  if (count < size) renumber(codes, numbers);
  return { codes, first: firsts.slice(0, count) };
}

function findFirstIndexes(codes: Int32Array, size: number): Int32Array {
  const firsts = new Int32Array(size).fill(-1);
  for (let i = codes.length - 1; i >= 0; i--) firsts[codes[i]] = i;
  return firsts;
}

function renumber(codes: Int32Array, numbers: Int32Array): void {
  for (let i = 0; i < codes.length; i++) codes[i] = numbers[codes[i]];
}

function computeRange(key: Int32Array): [least: number, size: number] {
  let min = key[0] ?? 0;
  let max = min;
  for (let i = 0; i < key.length; i++) {
    if (key[i] < min) min = key[i];
    if (key[i] > max) max = key[i];
  }
  return [min, max - min + 1];
}

function sortByCounting({ codes, size }: PackedKey, order: Int32Array | undefined): Int32Array {
  const next = new Int32Array(size + 1);
  for (let i = 0; i < codes.length; i++) next[codes[i] + 1]++;
  for (let code = 0; code < size; code++) next[code + 1] += next[code];
  const sorted = new Int32Array(codes.length);
  for (let i = 0; i < codes.length; i++) {
    const position = order ? order[i] : i;
    sorted[next[codes[position]]++] = position;
  }
  return sorted;
}

function markChanges(sortedKey: Int32Array, isStart: Uint8Array): void {
  for (let i = 1; i < sortedKey.length; i++) if (sortedKey[i] !== sortedKey[i - 1]) isStart[i] = 1;
}
