import { formatCountOf, createFileError } from "../diagnostics/file-error.ts";
import { BlockBuilder } from "./block-builder.ts";
import { PlainRowReader } from "./plain-rows.ts";
import { type Dialect, RowSplitter, type SplitRows } from "./row-splitter.ts";
import { type HeadRow, isBlank, type RawBlock } from "./table-file.ts";
import { type ByteRange, createTextDecoder, type Decoder, readBytes, type TextFile } from "./text-stream.ts";

export interface ScanPlan {
  readonly file: TextFile;
  readonly dialect: Dialect;
  readonly header: HeadRow;
  readonly columns: readonly number[];
}

export interface ScanResult {
  readonly block: RawBlock;
  readonly lineCount: number;
  readonly endsWithLineBreak: boolean;
}

/** Minimum bytes passed to the general CSV parser when the kernel stops at a row that is not plain. */
const PARSED_BYTES = 2 ** 12;

/** Checks each row below the header against it, and collects the chosen columns. */
export class DelimitedScanner {
  private readonly splitter: RowSplitter;
  private readonly builder: BlockBuilder;
  private plainRows?: PlainRowReader;
  private decoder?: Decoder;
  /** Up to the last column that has a name. */
  private readonly width: number;

  constructor(private readonly plan: ScanPlan) {
    this.splitter = new RowSplitter(plan.file.name, plan.dialect);
    this.builder = new BlockBuilder(plan.file.name, plan.columns);
    this.width = plan.header.cells.findLastIndex((cell) => cell !== "") + 1;
  }

  get isBetweenRows(): boolean {
    return this.splitter.isBetweenRows;
  }

  async scan(range: ByteRange, onProgress?: (fraction: number) => void): Promise<void> {
    for await (const [bytes, fraction] of readBytes(this.plan.file, range)) {
      this.plainRows?.load(bytes);
      let offset = this.parse(bytes, 0);
      while (offset < bytes.length) offset = this.parse(bytes, this.readPlainRows(bytes, offset));
      onProgress?.(fraction);
    }
  }

  finish(): ScanResult {
    const remainder = this.decoder?.decode();
    if (remainder) this.collect(this.splitter.split(remainder));
    const endsWithLineBreak = this.isBetweenRows;
    this.collect(this.splitter.finish(), " The file seems to be cut off.");
    return { block: this.builder.finish(), lineCount: this.splitter.nextLine - 1, endsWithLineBreak };
  }

  /** Returns where it stopped: after a line break, or at the end of `bytes`. */
  private parse(bytes: Buffer, start: number): number {
    const end = bytes.indexOf(this.plan.dialect.newline, start + PARSED_BYTES) + 1 || bytes.length;
    this.decoder ??= createTextDecoder(bytes, this.plan.file);
    this.collect(this.splitter.split(this.decoder.decode(bytes.subarray(start, end), { stream: true })));
    return end;
  }

  private readPlainRows(bytes: Buffer, start: number): number {
    const { splitter, plan } = this;
    if (
      this.decoder?.encoding !== "utf-8" ||
      !splitter.isBetweenRows ||
      splitter.nextLine <= plan.header.line
    )
      return start;
    if (this.plainRows === undefined) {
      this.plainRows = new PlainRowReader(this.builder, plan.dialect, plan.header.cells.length, plan.file);
      this.plainRows.load(bytes);
    }
    const { end, nextLine } = this.plainRows.read(start, splitter.nextLine);
    splitter.nextLine = nextLine;
    return end;
  }

  private collect({ rows, lines, misquotedLine }: SplitRows, shortRowHint = ""): void {
    const { file, header } = this.plan;
    if (misquotedLine !== undefined) {
      const cause =
        "a quoted cell goes on after its closing quotation mark. Inside a cell, write the mark twice.";
      throw createFileError({ file: file.name, line: misquotedLine }, cause);
    }
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      if (lines[i] <= header.line || row.every(isBlank)) continue;
      if (row.length !== this.width) this.checkWidth(row, lines[i], shortRowHint);
      this.builder.addRow(lines[i], row, String);
    }
  }

  private checkWidth(row: readonly string[], line: number, shortRowHint: string): void {
    const { file, header, dialect } = this.plan;
    const counts = `the row has ${formatCountOf(row.length, "cell")}, but the header has ${header.cells.length}.`;
    if (row.length < this.width) {
      throw createFileError(
        { file: file.name, line, column: header.cells[row.length] },
        counts + shortRowHint,
      );
    }
    if (row.slice(header.cells.length).every(isBlank)) return;
    const advice = `A cell that holds ${JSON.stringify(dialect.delimiter)} needs quotation marks around it.`;
    throw createFileError({ file: file.name, line }, `${counts} ${advice}`);
  }
}
