type Integers = Int32Array | Int16Array | Int8Array | Uint8Array;

/**
 * Source `rows` in ascending order, and the output index of each in `targets`. Reading a long column in order and writing a
 * short one out of order is several times quicker than the reverse.
 */
export interface ScatterIndex {
  readonly rows: Int32Array;
  readonly targets: Int32Array;
}

export type RowSelection = Int32Array | ScatterIndex;

export function gatherCodes(codes: Integers, from: RowSelection): Int32Array {
  return "targets" in from ? scatterCodes(codes, from) : pickCodes(codes, from);
}

export function gather(values: Float64Array, from: RowSelection): Float64Array {
  return "targets" in from ? scatterValues(values, from) : pickValues(values, from);
}

/** Maps each selected row through `pointers` (such as to its prior score's row), keeping the output indexes. */
export function composeIndexes(pointers: Int32Array, from: RowSelection): RowSelection {
  return "targets" in from
    ? { ...from, rows: gatherCodes(pointers, from.rows) }
    : gatherCodes(pointers, from);
}

/** The indexes at which `marks`, which holds 0 or 1, is 0. */
export function listUnmarkedIndexes(marks: Uint8Array): Int32Array {
  const indexes = new Int32Array(marks.length);
  let count = 0;
  for (let i = 0; i < marks.length; i++) {
    indexes[count] = i;
    count += 1 - marks[i];
  }
  return indexes.subarray(0, count);
}

function pickCodes(codes: Integers, rows: Int32Array): Int32Array {
  const picked = new Int32Array(rows.length);
  for (let i = 0; i < rows.length; i++) picked[i] = codes[rows[i]];
  return picked;
}

function pickValues(values: Float64Array, rows: Int32Array): Float64Array {
  const picked = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) picked[i] = values[rows[i]];
  return picked;
}

function scatterCodes(codes: Integers, { rows, targets }: ScatterIndex): Int32Array {
  const scattered = new Int32Array(rows.length);
  for (let i = 0; i < rows.length; i++) scattered[targets[i]] = codes[rows[i]];
  return scattered;
}

function scatterValues(values: Float64Array, { rows, targets }: ScatterIndex): Float64Array {
  const scattered = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) scattered[targets[i]] = values[rows[i]];
  return scattered;
}
