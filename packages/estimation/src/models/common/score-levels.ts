/** Numbers as indexes into their distinct values, which ascend. */
export interface Levels {
  readonly codes: Int32Array;
  readonly values: Float64Array;
}

/** Integer scores within this range are coded by a table, with no sort. */
const MAX_TABLE_SIZE = 1 << 16;

export function computeLevels(scores: Float64Array): Levels {
  let [min, max, areIntegers] = [Infinity, -Infinity, true];
  for (let i = 0; i < scores.length; i++) {
    if (scores[i] < min) min = scores[i];
    if (scores[i] > max) max = scores[i];
    areIntegers &&= Number.isInteger(scores[i]);
  }
  const codes = new Int32Array(scores.length);
  if (!areIntegers || !(max - min < MAX_TABLE_SIZE && max >= min)) {
    const values = Float64Array.from(new Set(scores)).sort();
    const codeByValue = new Map(Array.from(values, (value, code) => [value, code]));
    for (let i = 0; i < scores.length; i++) codes[i] = codeByValue.get(scores[i]) as number;
    return { codes, values };
  }
  const table = new Int32Array(max - min + 1);
  for (let i = 0; i < scores.length; i++) table[scores[i] - min] = 1;
  const values: number[] = [];
  for (let offset = 0; offset < table.length; offset++)
    if (table[offset]) table[offset] = values.push(min + offset) - 1;
  for (let i = 0; i < scores.length; i++) codes[i] = table[scores[i] - min];
  return { codes, values: Float64Array.from(values) };
}
