// The binary format of `COPY`, which avoids formatting and parsing numbers as text.

/** The signature, no flags and no extension. */
export const COPY_HEADER = Buffer.concat([Buffer.from("PGCOPY\n\xff\r\n\0", "latin1"), Buffer.alloc(8)]);
/** A field count of -1. */
export const COPY_TRAILER = Buffer.from([0xff, 0xff]);
/** About 1,000 estimates. Other requests wait while the embedded database loads a batch. */
const BATCH_BYTES = 2 ** 18;
const NULL_LENGTH = -1;
const MAX_INLINE_TEXT_LENGTH = 40;
const ELEMENT_OIDS = { int: 23, text: 25 };

type Scalar = "bool" | "int" | "float" | "real" | "text" | "uuid";
export type ColumnType = Scalar | `${keyof typeof ELEMENT_OIDS}[]`;

/** Rows for one table, encoded off the request thread and ready for `COPY`. */
export interface BulkRows {
  readonly table: string;
  readonly columns: readonly string[];
  /** Each holds whole rows, without `COPY_HEADER` and `COPY_TRAILER`. */
  readonly batches: readonly Uint8Array[];
}

class FieldWriter {
  private bytes = Buffer.allocUnsafeSlow(2 * BATCH_BYTES);
  private view = new DataView(this.bytes.buffer);
  private lastUuid = { text: "", bytes: Buffer.alloc(0) };
  length = 0;

  /** Returns a copy of the bytes written, and empties the writer. */
  takeBytes(): Uint8Array {
    const bytes = new Uint8Array(this.bytes.subarray(0, this.length));
    this.length = 0;
    return bytes;
  }

  writeInt16(value: number): void {
    const offset = this.reserveBytes(2);
    this.view.setInt16(offset, value);
  }

  writeInt32(value: number): void {
    const offset = this.reserveBytes(4);
    this.view.setInt32(offset, value);
  }

  /** A field is its length, then its value. */
  writeField(type: ColumnType, value: unknown): void {
    if (value === null) return this.writeInt32(NULL_LENGTH);
    if (type === "float") return this.writeFloatField(value as number);
    const start = this.reserveBytes(4);
    if (type === "text") this.writeText(value as string);
    else if (type === "int") this.writeCheckedInt32(value as number);
    else if (type === "real") this.writeFloat32(value as number);
    else if (type === "uuid") this.writeUuid(value as string);
    else if (type === "bool") this.writeByte(Number(value));
    else this.writeArray(type === "int[]" ? "int" : "text", value as unknown[]);
    this.view.setInt32(start, this.length - start - 4);
  }

  private writeFloatField(value: number): void {
    const offset = this.reserveBytes(12);
    this.view.setInt32(offset, 8);
    this.view.setFloat64(offset + 4, value);
  }

  private writeFloat32(value: number): void {
    if (!Object.is(value, Math.fround(value))) throw new Error(`${value} does not fit a real column`);
    const offset = this.reserveBytes(4);
    this.view.setFloat32(offset, value);
  }

  /** Successive rows tend to have the same UUID, so the last one's bytes are kept. */
  private writeUuid(value: string): void {
    if (value !== this.lastUuid.text)
      this.lastUuid = { text: value, bytes: Buffer.from(value.replaceAll("-", ""), "hex") };
    const offset = this.reserveBytes(this.lastUuid.bytes.length);
    this.bytes.set(this.lastUuid.bytes, offset);
  }

  private writeByte(value: number): void {
    const offset = this.reserveBytes(1);
    this.bytes[offset] = value;
  }

  private writeCheckedInt32(value: number): void {
    if (value !== (value | 0)) throw new Error(`${value} does not fit an integer column`);
    this.writeInt32(value);
  }

  private writeText(value: string): void {
    const offset = this.reserveBytes(3 * value.length);
    const { bytes } = this;
    // A short ASCII text is copied faster than the native encoder is called.
    let index = 0;
    if (value.length <= MAX_INLINE_TEXT_LENGTH)
      for (; index < value.length && value.charCodeAt(index) < 0x80; index++)
        bytes[offset + index] = value.charCodeAt(index);
    this.length = offset + (index === value.length ? index : bytes.write(value, offset));
  }

  /** An array with no nulls, as PostgreSQL sends it: one dimension with lower bound 1, or none if it is empty. */
  private writeArray(type: keyof typeof ELEMENT_OIDS, items: readonly unknown[]): void {
    this.writeInt32(Math.min(1, items.length));
    this.writeInt32(0);
    this.writeInt32(ELEMENT_OIDS[type]);
    if (items.length === 0) return;
    this.writeInt32(items.length);
    this.writeInt32(1);
    for (const item of items) this.writeField(type, item);
  }

  /** Returns the offset of the next `count` bytes. The buffer grows if it must. */
  private reserveBytes(count: number): number {
    const offset = this.length;
    this.length += count;
    if (this.length > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(2 * this.length);
      larger.set(this.bytes.subarray(0, offset));
      this.bytes = larger;
      this.view = new DataView(larger.buffer);
    }
    return offset;
  }
}

export function encodeBulkRows<Row extends object>(
  table: string,
  types: Readonly<Record<keyof Row & string, ColumnType>>,
  rows: readonly Row[],
): BulkRows {
  const columns = Object.keys(types) as (keyof Row & string)[];
  const columnTypes = Object.values<ColumnType>(types);
  const writer = new FieldWriter();
  const batches: Uint8Array[] = [];
  for (const row of rows) {
    writer.writeInt16(columns.length);
    for (let i = 0; i < columns.length; i++) writer.writeField(columnTypes[i], row[columns[i]]);
    if (writer.length >= BATCH_BYTES) batches.push(writer.takeBytes());
  }
  if (writer.length > 0) batches.push(writer.takeBytes());
  return { table, columns, batches };
}
