import { MISSING, sum } from "@chalkline/estimation/internal";
import type { Dictionary } from "./dictionary.ts";
import { isText, type RecordBatch } from "./record-batch.ts";

/**
 * Concatenates one field of many batches into one sorted column. Each loop over rows meets only one kind
 * of array, which makes it several times as fast.
 */
export class ColumnGatherer {
  private order: Int32Array;
  private scratch: Int32Array;
  /** A field's codes or whole numbers, in batch order. */
  private readonly joined: Int32Array;

  constructor(
    private readonly batches: readonly RecordBatch[],
    length: number,
  ) {
    this.order = new Int32Array(length);
    this.scratch = new Int32Array(length);
    this.joined = new Int32Array(length);
    fillSequence(this.order, 0);
  }

  /** A stable counting sort, so the field of the last call is the primary sort key. */
  sortBy(field: string, dictionary?: Dictionary): void {
    this.joinIntegers(field, dictionary);
    applyCountingSort(this.joined, this.order, this.scratch);
    [this.order, this.scratch] = [this.scratch, this.order];
  }

  /** Codes in `dictionary`, or whole numbers, with MISSING for an empty cell. */
  gatherIntegers<Target extends IntegerArray>(
    target: Target,
    field: string,
    dictionary?: Dictionary,
  ): Target {
    this.joinIntegers(field, dictionary);
    return this.copyInSortedOrder(target);
  }

  /** Gathers `file`, `line` or `setAside`, which a batch holds per row or as one constant. */
  gatherRowMetadata<Target extends IntegerArray>(
    target: Target,
    getValue: (batch: RecordBatch) => number | IntegerArray,
  ): Target {
    if (this.batches.every((batch) => getValue(batch) === 0)) return target;
    this.join((batch, slice) => {
      const value = getValue(batch);
      if (typeof value === "number") slice.fill(value);
      else slice.set(value);
    });
    return this.copyInSortedOrder(target);
  }

  /** NaN for an empty cell. */
  gatherNumbers(field: string): Float64Array {
    const lists = this.batches.map(({ columns }) => {
      const cells = columns.get(field);
      return cells === undefined || isText(cells) ? [NaN] : cells.values;
    });
    const values = new Float64Array(sum(lists.map(({ length }) => length)));
    let offset = 0;
    this.join(({ columns }, slice, index) => {
      const cells = columns.get(field);
      values.set(lists[index], offset);
      if (cells === undefined || isText(cells)) slice.fill(offset);
      else if (cells.codes === undefined) fillSequence(slice, offset);
      else copyWithOffset(slice, cells.codes, offset);
      offset += lists[index].length;
    });
    return lookUpNumbers(this.joined, this.order, values);
  }

  private joinIntegers(field: string, dictionary?: Dictionary): void {
    this.join(({ columns }, slice) => {
      const cells = columns.get(field);
      if (cells === undefined) slice.fill(MISSING);
      else if (isText(cells))
        applyRecoding(slice, cells.codes, dictionary?.recodings.get(cells.labels) as Int32Array);
      else if (cells.codes === undefined) slice.set(buildIntegerRecoding(cells.values).subarray(1));
      else applyRecoding(slice, cells.codes, buildIntegerRecoding(cells.values));
    });
  }

  private join(write: (batch: RecordBatch, slice: Int32Array, index: number) => void): void {
    let offset = 0;
    this.batches.forEach((batch, index) =>
      write(batch, this.joined.subarray(offset, (offset += batch.line.length)), index),
    );
  }

  private copyInSortedOrder<Target extends IntegerArray>(target: Target): Target {
    gather(this.joined, this.order, target instanceof Int32Array ? target : this.scratch);
    if (!(target instanceof Int32Array)) target.set(this.scratch);
    return target;
  }
}

type IntegerArray = Int8Array | Uint8Array | Int16Array | Uint16Array | Int32Array | Uint32Array;

/** Indexed by code + 1, as in `Dictionary.recodings`. */
function buildIntegerRecoding(values: ArrayLike<number>): Int32Array {
  const recoding = new Int32Array(values.length + 1).fill(MISSING);
  for (let i = 0; i < values.length; i++) if (!Number.isNaN(values[i])) recoding[i + 1] = values[i];
  return recoding;
}

function fillSequence(target: Int32Array, first: number): void {
  for (let row = 0; row < target.length; row++) target[row] = first + row;
}

function copyWithOffset(target: Int32Array, codes: IntegerArray, offset: number): void {
  target.set(codes);
  if (offset > 0) for (let row = 0; row < target.length; row++) target[row] += offset;
}

/** `recoding` is indexed by code + 1, so that MISSING (-1) has an entry. */
export function applyRecoding(target: Int32Array, codes: IntegerArray, recoding: Int32Array): void {
  target.set(codes);
  for (let row = 0; row < target.length; row++) target[row] = recoding[target[row] + 1];
}

function gather(values: Int32Array, order: Int32Array, target: Int32Array): void {
  for (let row = 0; row < order.length; row++) target[row] = values[order[row]];
}

function lookUpNumbers(codes: Int32Array, order: Int32Array, values: Float64Array): Float64Array {
  const target = new Float64Array(order.length);
  for (let row = 0; row < order.length; row++) target[row] = values[codes[order[row]]];
  return target;
}

/** Keys are MISSING or above. */
function applyCountingSort(keys: Int32Array, order: Int32Array, sorted: Int32Array): void {
  let highest = MISSING;
  for (let row = 0; row < keys.length; row++) if (keys[row] > highest) highest = keys[row];
  const next = new Int32Array(highest + 3);
  for (let row = 0; row < keys.length; row++) next[keys[row] + 2]++;
  for (let key = 1; key < next.length; key++) next[key] += next[key - 1];
  for (let i = 0; i < order.length; i++) sorted[next[keys[order[i]] + 1]++] = order[i];
}
