import { createFileError } from "../diagnostics/file-error.ts";
import { LIMITS } from "../diagnostics/limits.ts";
import { checkLastCell } from "./last-cell.ts";
import { scanInParallel, computeThreadCount } from "./parallel-scan.ts";
import { type Dialect, RowSplitter } from "./row-splitter.ts";
import { HEAD_ROWS, type HeadRow, isBlank, type TableFile } from "./table-file.ts";
import { createTextDecoder, type Decoder, readBytes, type TextFile } from "./text-stream.ts";

/** The comma comes last and loses a tie, since it is also a decimal mark. */
const DELIMITERS = ["\t", ";", "|", ","];
const NOT_TEXT_MESSAGE =
  'it is not UTF-8 text: it holds NUL bytes. Save it again as "CSV UTF-8" or as an Excel workbook (.xlsx).';
const PREFIX_CHUNK_BYTES = 2 ** 16;

/** CSV, TSV and other delimited text, plain or gzipped. */
export async function openDelimited(
  file: TextFile,
  threads = computeThreadCount(file.bytes),
): Promise<TableFile> {
  const { text, isUtf8 } = await readPrefix(file);
  if (text.includes("\0")) throw createFileError({ file: file.name }, NOT_TEXT_MESSAGE);
  const newline = text.split("\r").length > 2 * text.split("\n").length - 1 ? "\r" : "\n";
  const { dialect, head } = DELIMITERS.map((delimiter) => {
    const dialect: Dialect = { delimiter, newline };
    return { dialect, head: parseHeadRows(file.name, text, dialect) };
  }).reduce((best, next) => (scoreRegularity(next.head) > scoreRegularity(best.head) ? next : best));
  const isSplittable = !file.gzipped && file.content === undefined && isUtf8;
  return {
    ...file,
    format: "csv",
    delimiter: dialect.delimiter,
    head,
    async read({ header, columns, onProgress }) {
      const plan = { file, dialect, header, columns };
      const parts = await scanInParallel(plan, isSplittable ? threads : 1, onProgress);
      const blocks = parts.map(({ block }) => block);
      if (!parts[parts.length - 1].endsWithLineBreak) checkLastCell(plan, blocks);
      return blocks;
    },
  };
}

/** The start of the file. If that is all of it, its last row is closed with a line break. */
async function readPrefix(file: TextFile): Promise<{ text: string; isUtf8: boolean }> {
  let decoder: Decoder | undefined;
  let text = "";
  for await (const [bytes] of readBytes(file, { start: 0, end: file.bytes })) {
    decoder ??= createTextDecoder(bytes, file);
    for (let offset = 0; offset < bytes.length; offset += PREFIX_CHUNK_BYTES) {
      text += decoder.decode(bytes.subarray(offset, offset + PREFIX_CHUNK_BYTES), { stream: true });
      const lines = text.split(/[\r\n]+/, HEAD_ROWS + 2).length;
      if (lines > HEAD_ROWS + 1 || text.length > 2 * LIMITS.rowCharacters)
        return { text, isUtf8: decoder.encoding === "utf-8" };
    }
  }
  return { text: text + (text.includes("\n") ? "\n" : "\r"), isUtf8: decoder?.encoding === "utf-8" };
}

function parseHeadRows(fileName: string, text: string, dialect: Dialect): HeadRow[] {
  const splitter = new RowSplitter(fileName, dialect);
  const head: HeadRow[] = [];
  const step = 2 ** 13;
  for (let offset = 0; offset < text.length && head.length < HEAD_ROWS; offset += step) {
    const { rows, lines } = splitter.split(text.slice(offset, offset + step));
    rows.forEach((row, i) => {
      if (!row.every(isBlank)) head.push({ line: lines[i], cells: row.map((cell) => cell.trim()) });
    });
  }
  return head.slice(0, HEAD_ROWS);
}

/** How many rows share the most common width. Rows of one cell show no delimiter, so they count for little. */
function scoreRegularity(head: readonly HeadRow[]): number {
  const rowsByWidth = new Map<number, number>();
  for (const { cells } of head) {
    rowsByWidth.set(cells.length, (rowsByWidth.get(cells.length) ?? 0) + (cells.length > 1 ? 1 : 1e-3));
  }
  return Math.max(0, ...rowsByWidth.values());
}
