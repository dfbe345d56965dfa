import * as z from "zod";
import { throwVerificationError } from "../failure.ts";

const ARRAY_TYPES = {
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  f64: Float64Array,
} as const;

type ArrayType = keyof typeof ARRAY_TYPES;
export type NumberArray = InstanceType<(typeof ARRAY_TYPES)[ArrayType]> | Int32Array | Float64Array;

const TYPE_NAMES = Object.keys(ARRAY_TYPES) as ArrayType[];

/** A column's type in memory, and the type, often narrower, that it is written as. */
export const columnFormat = z.strictObject({ type: z.enum(TYPE_NAMES), storedAs: z.enum(TYPE_NAMES) });
export type ColumnFormat = z.output<typeof columnFormat>;

function findNarrowestType(codes: Int32Array): ArrayType {
  // A negative code is complemented, so that −128 needs the same bits as 127.
  let bits = 0;
  for (let row = 0; row < codes.length && bits < 2 ** 15; row++) bits |= codes[row] ^ (codes[row] >> 31);
  return bits < 2 ** 7 ? "i8" : bits < 2 ** 15 ? "i16" : "i32";
}

function convertArray(values: NumberArray, type: ArrayType): NumberArray {
  if (values instanceof ARRAY_TYPES[type]) return values;
  const converted = new ARRAY_TYPES[type](values.length);
  converted.set(values);
  return converted;
}

const viewBytes = (values: NumberArray): Uint8Array =>
  new Uint8Array(values.buffer, values.byteOffset, values.byteLength);

export function encodeColumn(values: NumberArray): { format: ColumnFormat; bytes: Uint8Array } {
  const type = TYPE_NAMES.find((name) => values instanceof ARRAY_TYPES[name]) as ArrayType;
  const storedAs = values instanceof Int32Array ? findNarrowestType(values) : type;
  return { format: { type, storedAs }, bytes: viewBytes(convertArray(values, storedAs)) };
}

/** Takes columns one after another from the front of some bytes. They are copied, so the bytes can be freed. */
export class ColumnReader {
  private rest: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.rest = bytes;
  }

  read({ type, storedAs }: ColumnFormat, length: number): NumberArray {
    const size = length * ARRAY_TYPES[storedAs].BYTES_PER_ELEMENT;
    if (size > this.rest.length) throwVerificationError("The panel ends in the middle of a column.");
    const stored = new ARRAY_TYPES[storedAs](length);
    viewBytes(stored).set(this.rest.subarray(0, size));
    this.rest = this.rest.subarray(size);
    return convertArray(stored, type);
  }

  finish(): void {
    if (this.rest.length > 0) throwVerificationError("The panel has bytes after its last column.");
  }
}
