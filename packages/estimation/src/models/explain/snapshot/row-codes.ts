// Row indexes are stored as differences, which are small and repeat, so that they compress.
import { MISSING } from "../../../panel/index.ts";

/** The distance from each score row back to its prior score's row, or 0 if it has none. */
export type PriorOffsets = Uint8Array | Int32Array;

export function encodeDeltas(values: ArrayLike<number>): Int32Array {
  const deltas = new Int32Array(values.length);
  for (let i = 0, previous = 0; i < values.length; previous = values[i++]) deltas[i] = values[i] - previous;
  return deltas;
}

export function decodeDeltas(deltas: Int32Array): Int32Array {
  const values = new Int32Array(deltas.length);
  for (let i = 0, total = 0; i < deltas.length; i++) values[i] = total += deltas[i];
  return values;
}

export function encodePriorRows(
  priorRows: Int32Array,
  offsets: PriorOffsets = new Uint8Array(priorRows.length),
): PriorOffsets {
  for (let row = 0; row < priorRows.length; row++) {
    if (priorRows[row] === MISSING) continue;
    offsets[row] = row - priorRows[row];
    if (offsets[row] !== row - priorRows[row])
      return encodePriorRows(priorRows, new Int32Array(offsets.length));
  }
  return offsets;
}

export function decodePriorRows(offsets: PriorOffsets): Int32Array {
  const priorRows = new Int32Array(offsets.length);
  for (let row = 0; row < offsets.length; row++)
    priorRows[row] = offsets[row] === 0 ? MISSING : row - offsets[row];
  return priorRows;
}
