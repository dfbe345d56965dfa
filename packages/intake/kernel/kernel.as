// AssemblyScript. Turns plain rows of UTF-8 text into dictionary codes, sixteen bytes at a time.
// src/formats/plain-rows.ts says what a plain row is, and drives this. Nothing is freed, so new memory is zero.

const QUOTE: u8 = 0x22;
const RETURN: u8 = 0x0d;
const BLOCK = 16;
const MAX_CELL_BYTES = 512;

/** A distinct cell. Its bytes follow, padded to whole blocks with 0xff, which UTF-8 never has. */
@unmanaged
class Value {
  code: i32;
  length: i32;
  /** The value first seen after this one. */
  successor: usize;
}

@unmanaged
class Column {
  /** Pairs of hash and Value. */
  slots: usize;
  bits: i32;
  size: i32;
  nextCode: i32;
  newest: usize;
  expected: usize;
  /** Where the codes of a batch go. */
  codes: usize;
  index: i32;
}

let delimiter: u8;
let newline: u8;
let width: i32;
let seed: u64;
/** A Column for each position in the header, or 0 where it is not kept. */
let columns: usize;
const cell = memory.data(MAX_CELL_BYTES + BLOCK, BLOCK);

/** The values that `readRows` met for the first time: their texts, each closed by a line break, and their column indexes. */
export let newTexts: usize;
export let newTextsEnd: usize;
export let newColumnIndexes: usize;
let newColumnIndexesEnd: usize;
export let rowsRead: i32;

/** Returns where to put the input. */
export function initialise(delimiterByte: u8, newlineByte: u8, cells: i32, inputBytes: i32, random: u32): usize {
  delimiter = delimiterByte;
  newline = newlineByte;
  width = cells;
  seed = (u64(random) * 0x9e3779b97f4a7c15) | 1;
  columns = heap.alloc(4 * cells);
  newTexts = heap.alloc(inputBytes);
  newColumnIndexes = heap.alloc(2 * inputBytes);
  return heap.alloc(inputBytes + BLOCK);
}

/** Returns where the column's codes will be. */
export function addColumn(position: i32, index: i32, batchRows: i32): usize {
  const column = new Column();
  column.index = index;
  column.bits = 8;
  column.slots = heap.alloc(8 << column.bits);
  column.codes = heap.alloc(4 * batchRows);
  store<Column>(columns + 4 * position, column);
  return column.codes;
}

export function setNextCode(position: i32, code: i32): void {
  load<Column>(columns + 4 * position).nextCode = code;
}

/** Reads up to `batchRows` rows that start before `end`, which is a line break. Returns where it stopped. */
export function readRows(at: usize, end: usize, batchRows: i32): usize {
  newTextsEnd = newTexts;
  newColumnIndexesEnd = newColumnIndexes;
  for (rowsRead = 0; rowsRead < batchRows && at < end && hasText(at); rowsRead++) {
    const next = readRow(at, rowsRead);
    if (next == 0) break;
    at = next;
  }
  return at;
}

function hasText(at: usize): bool {
  for (let byte = load<u8>(at); byte != newline; byte = load<u8>(++at)) {
    if (byte > QUOTE && byte < 0x7f && byte != delimiter) return true;
  }
  return false;
}

/** Returns where the next row starts, or 0 if this one is not plain. */
function readRow(at: usize, row: i32): usize {
  const newlines = i8x16.splat(newline);
  const delimiters = i8x16.splat(delimiter);
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  for (let position = 0; position < width; position++) {
    const isQuoted = load<u8>(at) == QUOTE;
    let terminators = delimiters;
    if (isQuoted) {
      terminators = i8x16.splat(QUOTE);
      at++;
    }
    let length = 0;
    let byteCount: i32;
    let hash: u64 = 0;
    do {
      if (length > MAX_CELL_BYTES) return 0;
      const bytes = v128.load(at + length);
      byteCount = ctz(i8x16.bitmask(v128.or(i8x16.eq(bytes, terminators), i8x16.eq(bytes, newlines))) | (1 << BLOCK));
      const padded = v128.or(bytes, i8x16.ge_s(lanes, i8x16.splat(i8(byteCount))));
      v128.store(cell + length, padded);
      hash = (rotl(hash, 29) ^ i64x2.extract_lane(padded, 0)) * seed;
      hash = (rotl(hash, 29) ^ i64x2.extract_lane(padded, 1)) * 0x9e3779b97f4a7c15;
      length += byteCount;
    } while (byteCount == BLOCK);
    at += length;
    if (isQuoted) {
      if (load<u8>(at++) != QUOTE) return 0;
      if (load<u8>(at) == RETURN && newline != RETURN) at++;
    }
    if (load<u8>(at++) != (position == width - 1 ? newline : delimiter)) return 0;

    const column = load<Column>(columns + 4 * position);
    if (changetype<usize>(column) != 0) store<i32>(column.codes + 4 * row, getOrAddCode(column, length, u32(hash >> 32)));
  }
  return at;
}

@inline
function getOrAddCode(column: Column, length: i32, hash: u32): i32 {
  // Each year's students tend to come in the order of the year before, which saves a trip to main memory.
  let value = column.expected;
  if (!isLarge(column) || value == 0 || !equalsCell(value, length)) {
    let slot = getFirstSlot(column, hash);
    while (true) {
      value = load<usize>(column.slots + 8 * slot, 4);
      if (value == 0) return addValue(column, length, hash);
      if (load<u32>(column.slots + 8 * slot) == hash && equalsCell(value, length)) break;
      slot = getNextSlot(column, slot);
    }
  }
  column.expected = changetype<Value>(value).successor;
  return changetype<Value>(value).code;
}

@inline
function isLarge(column: Column): bool {
  return column.size > 1 << 15;
}

@inline
function getFirstSlot(column: Column, hash: u32): u32 {
  return hash >> (32 - column.bits);
}

@inline
function getNextSlot(column: Column, slot: u32): u32 {
  return (slot + 1) & ((1 << column.bits) - 1);
}

@inline
function equalsCell(value: usize, length: i32): bool {
  let same = changetype<Value>(value).length == length;
  for (let at = 0; same && at < length; at += BLOCK) {
    same = !v128.any_true(v128.xor(v128.load(value + at, offsetof<Value>()), v128.load(cell + at)));
  }
  return same;
}

function addValue(column: Column, length: i32, hash: u32): i32 {
  const paddedLength = (length + BLOCK - 1) & -BLOCK;
  const address = heap.alloc(offsetof<Value>() + paddedLength);
  const value = changetype<Value>(address);
  value.code = column.nextCode++;
  value.length = length;
  memory.copy(address + offsetof<Value>(), cell, paddedLength);
  if (column.newest != 0) changetype<Value>(column.newest).successor = address;
  column.newest = address;

  // A small table is kept nearly empty, since each collision costs a mispredicted branch.
  if (++column.size * (isLarge(column) ? 2 : 4) > 1 << column.bits) growTable(column);
  fillSlot(column, hash, address);

  memory.copy(newTextsEnd, cell, length);
  store<u8>(newTextsEnd + length, newline);
  newTextsEnd += length + 1;
  store<u16>(newColumnIndexesEnd, u16(column.index));
  newColumnIndexesEnd += 2;
  return value.code;
}

function growTable(column: Column): void {
  const old = column.slots;
  const end = old + (8 << column.bits);
  column.slots = heap.alloc(8 << ++column.bits);
  for (let at = old; at < end; at += 8) if (load<usize>(at, 4) != 0) fillSlot(column, load<u32>(at), load<usize>(at, 4));
}

function fillSlot(column: Column, hash: u32, value: usize): void {
  let slot = getFirstSlot(column, hash);
  while (load<usize>(column.slots + 8 * slot, 4) != 0) slot = getNextSlot(column, slot);
  store<u32>(column.slots + 8 * slot, hash);
  store<usize>(column.slots + 8 * slot, value, 4);
}
