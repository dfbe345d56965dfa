import { randomInt } from "node:crypto";
import { BATCH_ROWS, type BlockBuilder } from "./block-builder.ts";
import { KERNEL_BASE64 } from "./kernel-binary.ts";
import type { Dialect } from "./row-splitter.ts";
import { READ_BYTES, type TextFile } from "./text-stream.ts";

/** See kernel/kernel.as. Addresses are offsets into `memory`. */
interface Kernel extends Record<
  "newTexts" | "newTextsEnd" | "newColumnIndexes" | "rowsRead",
  { value: number }
> {
  initialise(delimiter: number, newline: number, width: number, inputBytes: number, random: number): number;
  addColumn(position: number, columnIndex: number, batchRows: number): number;
  setNextCode(position: number, code: number): void;
  readRows(start: number, end: number, batchRows: number): number;
}

// TypeScript declares WebAssembly only together with the browser's globals.
declare const WebAssembly: {
  Module: new (binary: Buffer) => object;
  Memory: new (pages: { initial: number }) => { readonly buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: Kernel };
};

let compiled: object | undefined;

/** Ample, since pages cost nothing until used, while growing makes V8 check every typed array from then on. */
function estimateMemoryPages({ bytes, gzipped }: TextFile): number {
  const pages = Math.ceil((bytes * (gzipped ? 8 : 1)) / 2 ** 16);
  return Math.min(2 ** 14, 2 ** 7 + Math.min(2 ** 9, 8 * pages) + pages);
}

function abort(): never {
  throw new Error("The CSV kernel ran out of memory");
}

/**
 * Codes plain rows straight from UTF-8 bytes: those on one line, as wide as the header, with no quotation mark
 * inside a quoted cell. Making a string of each of a state's 50 million cells takes several times as long as the
 * rest of a run. Every other row, and so every error, is left to the CSV parser.
 */
export class PlainRowReader {
  private readonly memory: { readonly buffer: ArrayBuffer };
  private readonly kernel: Kernel;
  private readonly input: number;
  private readonly codes: number[];
  private lastLineBreak = -1;

  constructor(
    private readonly builder: BlockBuilder,
    private readonly dialect: Dialect,
    width: number,
    file: TextFile,
  ) {
    this.memory = new WebAssembly.Memory({ initial: estimateMemoryPages(file) });
    compiled ??= new WebAssembly.Module(Buffer.from(KERNEL_BASE64, "base64"));
    this.kernel = new WebAssembly.Instance(compiled, { env: { memory: this.memory, abort } }).exports;
    const [delimiter, newline] = Buffer.from(dialect.delimiter + dialect.newline);
    // The hash is seeded at random, so that no file can be made to collide. Codes do not depend on it.
    this.input = this.kernel.initialise(delimiter, newline, width, READ_BYTES, randomInt(2 ** 30, 2 ** 31));
    this.codes = builder.columns.map((position, columnIndex) =>
      this.kernel.addColumn(position, columnIndex, BATCH_ROWS),
    );
  }

  load(bytes: Buffer): void {
    new Uint8Array(this.memory.buffer, this.input, READ_BYTES).set(bytes);
    this.lastLineBreak = bytes.lastIndexOf(this.dialect.newline);
  }

  /** Reads the loaded bytes from the start of a row, for as long as rows are plain. */
  read(start: number, firstLine: number): { end: number; nextLine: number } {
    const { kernel, memory, builder, input } = this;
    let address = input + start;
    let line = firstLine;
    let rows: number;
    do {
      builder.columns.forEach((position, columnIndex) =>
        kernel.setNextCode(position, builder.texts[columnIndex].length),
      );
      address = kernel.readRows(address, input + this.lastLineBreak, BATCH_ROWS);
      rows = kernel.rowsRead.value;
      this.takeNewTexts();
      const lines = new Uint32Array(rows);
      for (let row = 0; row < rows; row++) lines[row] = line++;
      builder.addCodedRows(
        lines,
        (columnIndex) => new Int32Array(memory.buffer, this.codes[columnIndex], lines.length),
      );
    } while (rows === BATCH_ROWS);
    return { end: address - input, nextLine: line };
  }

  private takeNewTexts(): void {
    const { newTexts, newTextsEnd, newColumnIndexes } = this.kernel;
    const bytes = Buffer.from(this.memory.buffer, newTexts.value, newTextsEnd.value - newTexts.value);
    const texts = bytes.toString().split(this.dialect.newline);
    const columnIndexes = new Uint16Array(this.memory.buffer, newColumnIndexes.value, texts.length - 1);
    for (let i = 0; i < columnIndexes.length; i++) this.builder.texts[columnIndexes[i]].push(texts[i]);
  }
}
