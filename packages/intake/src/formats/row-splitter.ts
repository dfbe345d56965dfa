import Papa from "papaparse";
import { createFileError } from "../diagnostics/file-error.ts";
import { createLimitError, LIMITS } from "../diagnostics/limits.ts";

export interface Dialect {
  readonly delimiter: string;
  /** The "\r" of a "\r\n" stays on the last cell and is trimmed with it, so files may mix the two. */
  readonly newline: "\n" | "\r";
}

export interface SplitRows {
  readonly rows: string[][];
  /** The line on which each row starts. */
  readonly lines: number[];
  /** The line of the first row with a misplaced quotation mark. */
  readonly misquotedLine?: number;
}

/** Splits a stream of delimited text into rows, and keeps count of lines as an editor does. */
export class RowSplitter {
  nextLine = 1;
  private pending = "";
  private readonly parser: Papa.Parser;

  constructor(
    private readonly fileName: string,
    private readonly dialect: Dialect,
  ) {
    // Its "fast" mode, which splits lines first, measures slower.
    this.parser = new Papa.Parser({ ...dialect, fastMode: false });
  }

  get isBetweenRows(): boolean {
    return this.pending === "";
  }

  /** The rows that `chunk` completes. */
  split(chunk: string): SplitRows {
    if (this.pending.length > LIMITS.rowCharacters) {
      const subject = `the row at line ${this.nextLine} (is a quotation mark left open?)`;
      throw createLimitError(
        this.fileName,
        subject,
        `${LIMITS.rowCharacters.toLocaleString("en-US")} characters`,
      );
    }
    const text = this.pending === "" ? chunk : [this.pending, chunk].join("");
    const { data: rows, errors, meta } = this.parser.parse(text, 0, true) as Papa.ParseResult<string[]>;
    this.pending = text.slice(meta.cursor);
    const { newline } = this.dialect;
    const hasQuotedBreaks =
      text.includes('"') &&
      countOccurrences(text, newline) - countOccurrences(this.pending, newline) > rows.length;
    const lines = new Array<number>(rows.length);
    for (let row = 0; row < rows.length; row++) {
      lines[row] = this.nextLine++;
      if (hasQuotedBreaks) for (const cell of rows[row]) this.nextLine += countOccurrences(cell, newline);
    }
    // An error in the unfinished row is reported again with the next chunk.
    return { rows, lines, misquotedLine: lines[errors[0]?.row ?? rows.length] };
  }

  /** The last row, where the text ends without a line break. */
  finish(): SplitRows {
    const last = this.split(this.isBetweenRows ? "" : this.dialect.newline);
    if (this.isBetweenRows) return last;
    throw createFileError(
      { file: this.fileName, line: this.nextLine },
      "a quotation mark opens a cell that never closes. The file may be cut off.",
    );
  }
}

function countOccurrences(text: string, character: string): number {
  let count = 0;
  for (let index = text.indexOf(character); index >= 0; index = text.indexOf(character, index + 1)) count++;
  return count;
}
