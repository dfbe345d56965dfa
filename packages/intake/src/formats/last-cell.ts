import { isMissing } from "../cells/cell.ts";
import { createFileError } from "../diagnostics/file-error.ts";
import type { ScanPlan } from "./delimited-scanner.ts";
import type { RawBlock } from "./table-file.ts";

/** With fewer rows, or fewer repeats, a value that occurs once is nothing unusual. */
const MIN_SAMPLE = { rows: 20, rowsPerValue: 10 };

/**
 * A file truncated inside its last cell still has whole rows. It is detected by the lack of a final line break,
 * with a last value that no other row has: shorter than every other, or the start of one that many rows have.
 */
export function checkLastCell({ file, header, columns }: ScanPlan, blocks: readonly RawBlock[]): void {
  const columnIndex = columns.indexOf(header.cells.length - 1);
  const { line, columns: lastColumns } = blocks[blocks.length - 1];
  if (columnIndex < 0 || line.length < MIN_SAMPLE.rows) return;
  const { codes, texts } = lastColumns[columnIndex];
  const code = codes[line.length - 1];
  const last = texts[code].trim();
  const isDecimal = /\d[.,]\d+$/.test(last);
  if (isDecimal || codes.indexOf(code) < line.length - 1) return;
  // A code that is used once, by the last row, is the last one.
  const all = blocks.flatMap((block) => block.columns[columnIndex].texts);
  const others = new Set(all.slice(0, -1).map((text) => text.trim()));
  if (others.has(last) || (last !== "" && isMissing(last))) return;
  const values = [...others].filter((text) => !isMissing(text));
  const isShortest = values.length > 0 && values.every((text) => text.length > last.length);
  const isPrefix =
    line.length >= MIN_SAMPLE.rowsPerValue * others.size && values.some((text) => text.startsWith(last));
  if (!isShortest && !isPrefix) return;
  throw createFileError(
    { file: file.name, line: line[line.length - 1], column: header.cells[header.cells.length - 1] },
    "the file seems to be cut off inside its last cell. If it is whole, end its last row with a line break.",
  );
}
