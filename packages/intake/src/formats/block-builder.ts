import { sum } from "@chalkline/estimation/internal";
import { checkCount, LIMITS } from "../diagnostics/limits.ts";
import type { Codes, RawBlock } from "./table-file.ts";

/** Not a power of two, which would put every column's next code on the same line of the processor's cache. */
export const BATCH_ROWS = 10_000;
const MIN_SLICED_STRING_LENGTH = 13;

/** The narrowest array that holds codes for so many values. */
function selectCodeArrayType(values: number): new (length: number) => Codes {
  if (values <= 2 ** 8) return Uint8Array;
  return values <= 2 ** 16 ? Uint16Array : Int32Array;
}

/** Capacity grows fourfold: untouched pages cost nothing, and large freed arrays are returned to the OS. */
function appendValues<Target extends Codes | Uint32Array>(
  target: Target,
  length: number,
  values: Int32Array | Uint32Array,
  Type: new (length: number) => Target,
): Target {
  const needed = length + values.length;
  let result = target;
  if (needed > target.length || target.constructor !== Type) {
    result = new Type(needed > target.length ? Math.min(4 * needed, LIMITS.rows) : target.length);
    result.set(target.subarray(0, length));
  }
  result.set(values, length);
  return result;
}

/** Collects rows as dictionary codes. `columnIndex` is an index into `columns`. */
export class BlockBuilder {
  readonly texts: string[][];
  private readonly codesByValue: Map<unknown, number>[];
  private readonly allCodes: Codes[];
  private allLines = new Uint32Array(0);
  /** Of the batch being filled, column by column. */
  private readonly codes: Int32Array;
  private readonly lines = new Uint32Array(BATCH_ROWS);
  private row = 0;
  private length = 0;

  constructor(
    private readonly fileName: string,
    readonly columns: readonly number[],
  ) {
    this.texts = columns.map(() => []);
    this.codesByValue = columns.map(() => new Map<unknown, number>());
    this.allCodes = columns.map(() => new Uint8Array(0));
    this.codes = new Int32Array(BATCH_ROWS * columns.length);
  }

  /** `getText` is called once for each distinct value. */
  setValue<Value>(columnIndex: number, value: Value, getText: (value: Value) => string): void {
    const key = value instanceof Date ? getText(value) : value;
    let code = this.codesByValue[columnIndex].get(key);
    if (code === undefined) {
      const text = copyString(getText(value));
      code = this.texts[columnIndex].push(text) - 1;
      this.codesByValue[columnIndex].set(text === key ? text : key, code);
    }
    this.codes[columnIndex * BATCH_ROWS + this.row] = code;
  }

  endRow(line: number): void {
    this.lines[this.row] = line;
    if (++this.row === BATCH_ROWS) this.endBatch();
  }

  addRow<Value>(line: number, cells: readonly Value[], getText: (value: Value) => string): void {
    for (let columnIndex = 0; columnIndex < this.columns.length; columnIndex++) {
      this.setValue(columnIndex, cells[this.columns[columnIndex]], getText);
    }
    this.endRow(line);
  }

  /** Rows whose texts are already in `texts`. */
  addCodedRows(lines: Uint32Array, getCodes: (columnIndex: number) => Int32Array): void {
    this.endBatch();
    this.addBatch(lines, getCodes);
  }

  finish(): RawBlock {
    this.endBatch();
    return {
      line: this.allLines.subarray(0, this.length),
      columns: this.texts.map((texts, columnIndex) => ({
        codes: this.allCodes[columnIndex].subarray(0, this.length),
        texts,
      })),
    };
  }

  private endBatch(): void {
    const lines = this.lines.subarray(0, this.row);
    this.row = 0;
    this.addBatch(lines, (columnIndex) =>
      this.codes.subarray(columnIndex * BATCH_ROWS, columnIndex * BATCH_ROWS + lines.length),
    );
  }

  private addBatch(lines: Uint32Array, getCodes: (columnIndex: number) => Int32Array): void {
    if (lines.length === 0) return;
    checkCount(this.fileName, "rows", this.length + lines.length, LIMITS.rows);
    checkCount(
      this.fileName,
      "distinct values",
      sum(this.texts.map(({ length }) => length)),
      LIMITS.distinctValues,
    );
    this.allLines = appendValues(this.allLines, this.length, lines, Uint32Array);
    this.texts.forEach(({ length }, columnIndex) => {
      this.allCodes[columnIndex] = appendValues(
        this.allCodes[columnIndex],
        this.length,
        getCodes(columnIndex),
        selectCodeArrayType(length),
      );
    });
    this.length += lines.length;
  }
}

/** V8 keeps a longer substring as a view, which would hold its whole parent string in memory. */
function copyString(text: string): string {
  return text.length < MIN_SLICED_STRING_LENGTH ? text : Buffer.from(text).toString();
}
