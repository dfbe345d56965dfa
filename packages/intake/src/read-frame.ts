import { type Column, type Frame, parseSettings, sum } from "@chalkline/estimation/internal";
import { mergeDictionaries } from "./assemble/dictionary.ts";
import { applyRecoding } from "./assemble/gather.ts";
import type { NumberCells, TextCells } from "./assemble/record-batch.ts";
import { isMissing, normaliseIdentifier } from "./cells/cell.ts";
import type { ColumnContext } from "./cells/column-parser.ts";
import { isDeclaredCode } from "./cells/missing-codes.ts";
import { isNumber } from "./cells/numbers.ts";
import { parseColumn, quoteCell } from "./assemble/parse-column.ts";
import { createFileError, formatCountOf, type SourceLocation } from "./diagnostics/file-error.ts";
import { openTable } from "./formats/open-table.ts";
import type { HeadRow, RawBlock, RawColumn, TableFile } from "./formats/table-file.ts";
import { isStudentNameHeader } from "./fields/fields.ts";
import { findFirstFullRow } from "./layouts/recognise.ts";
import { type ReadOptionsInput, readOptionsSchema } from "./options/read-options.ts";

/** How a formula uses its columns, where that decides how their cells are read. */
export interface ColumnUses {
  /** Used only to group rows, so read as text: `1.1` and `1.10` are two levels. */
  readonly groups?: readonly string[];
  /** Used only inside `factor()`, so that rare words among numbers are levels. */
  readonly factors?: readonly string[];
}

/**
 * Reads any table for `fitFormula`. A column of numbers is numeric, and any other is a factor with sorted levels.
 *
 * @param path A CSV, TSV, gzip, xlsx or Parquet file.
 * @param columnNames The columns to read. If one is absent all are read, so that the caller can list them.
 * @param options How to parse cells, such as `decimalMark`.
 * @param uses The columns that are `groups` or `factors`, whatever their cells look like.
 * @throws A `ChalklineError` that names the file and the cause.
 * @example
 * const frame = await readFrame("scores.csv", ["score", "school_id"]);
 * console.log(frame.length, frame.columns.get("score")?.kind);
 */
export async function readFrame(
  path: string,
  columnNames?: readonly string[],
  options: ReadOptionsInput = {},
  uses: ColumnUses = {},
): Promise<Frame> {
  const settings = parseSettings(readOptionsSchema, options);
  const findPositions = ({ cells }: HeadRow): number[] =>
    (columnNames ?? []).map((name) => findHeaderIndex(name, cells));
  const findCompleteHeader = ({ head }: TableFile): HeadRow | undefined =>
    columnNames?.length ? head.find((row) => !findPositions(row).includes(-1)) : undefined;
  const table = await openTable(
    { path, encoding: settings.encoding },
    (sheet) => columnNames === undefined || findCompleteHeader(sheet) !== undefined,
  );
  const found = findCompleteHeader(table);
  const header = found ?? findFirstFullRow(table.head);
  const names = found && columnNames ? [...new Set(columnNames)] : header.cells.filter((name) => name !== "");
  const positions = names.map((name) => findHeaderIndex(name, header.cells));
  const duplicateHeader = positions
    .map((i) => header.cells[i])
    .find((name, i) => header.cells.lastIndexOf(name) > positions[i]);
  if (duplicateHeader !== undefined) {
    throw createFileError(
      { file: table.name, line: header.line },
      `Two columns are headed "${duplicateHeader}". Rename or remove one.`,
    );
  }
  const read = [...new Set([0, ...positions])];
  const blocks = await table.read({ header, columns: read });
  rejectTotalsRow(table.name, header, blocks);
  const context = { ...settings, delimiter: table.delimiter };
  const hasNames = header.cells.some(isStudentNameHeader);
  const columns = names.map((column, index): [string, Column] => {
    const columnBlocks = blocks.map(({ line, columns }) => ({
      line,
      columns: [columns[read.indexOf(positions[index])]],
    }));
    const rawColumns = columnBlocks.map(({ columns }) => columns[0]);
    const isGroup = uses.groups?.includes(column) ?? false;
    const kind = isGroup
      ? "name"
      : inferColumnKind(rawColumns, context, uses.factors?.includes(column) ?? false);
    return [column, readColumn({ file: table.name, column }, kind, columnBlocks, context, hasNames)];
  });
  return { length: sum(blocks.map(({ line }) => line.length)), columns: new Map(columns) };
}

/** A header in another case or with spaces serves, where only one fits. */
function findHeaderIndex(name: string, headers: readonly string[]): number {
  if (headers.includes(name)) return headers.indexOf(name);
  const matches = headers.flatMap((header, i) =>
    header !== "" && normaliseIdentifier(header) === normaliseIdentifier(name) ? i : [],
  );
  return matches.length === 1 ? matches[0] : -1;
}

/** A frame has no required columns, so a final row of totals would otherwise be fitted as an observation. */
function rejectTotalsRow(file: string, header: HeadRow, blocks: readonly RawBlock[]): void {
  const { line, columns } = blocks[blocks.length - 1];
  if (blocks.every((block) => block.line.length === 0)) {
    throw createFileError({ file, line: header.line }, "there are no rows below the header.");
  }
  const { codes, texts } = columns[0];
  const label = texts[codes[line.length - 1]] ?? "";
  if (!/^(?:(?:grand)?totals?|sum|average)$/.test(normaliseIdentifier(label))) return;
  if (codes.findIndex((code) => texts[code] === label) < line.length - 1) return;
  throw createFileError(
    { file, line: line[line.length - 1] },
    "the last row seems to hold totals. Remove it.",
  );
}

/** With this many distinct numbers per word, the words are typos. Reading a factor would hide them. */
const MIN_NUMBERS_PER_TYPO = 20;

/** Words are also typos or codes in under this share of rows: the first among many distinct numbers, the second among few. */
const MAX_WORD_SHARE = { manyNumbers: 0.2, fewNumbers: 0.02 };

function inferColumnKind(
  columns: readonly RawColumn[],
  { missingCodes }: ColumnContext,
  isFactor: boolean,
): "number" | "name" {
  const isPresent = (text: string): boolean => !isMissing(text) && !isDeclaredCode(text, missingCodes);
  const present = [...new Set(columns.flatMap(({ texts }) => texts.map((text) => text.trim())))].filter(
    isPresent,
  );
  const numbers = present.filter(isNumber);
  // Ids such as 0010 and 10, or ones too long for a double, would become one number.
  const ids = numbers.filter((text) => /^\d+$/.test(text));
  if (ids.length === numbers.length && new Set(ids.map(Number)).size < ids.length) return "name";
  const words = present.length - numbers.length;
  if (words === 0) return "number";
  if (isFactor || numbers.length === 0) return "name";
  if (numbers.length >= MIN_NUMBERS_PER_TYPO * words) return "number";
  let wordRows = 0;
  for (const { codes, texts } of columns) {
    const isWord = texts.map((text) => isPresent(text.trim()) && !isNumber(text.trim()));
    for (const code of codes) if (isWord[code]) wordRows++;
  }
  const maxShare = MAX_WORD_SHARE[numbers.length >= MIN_NUMBERS_PER_TYPO ? "manyNumbers" : "fewNumbers"];
  return wordRows <= maxShare * sum(columns.map(({ codes }) => codes.length)) ? "number" : "name";
}

function readColumn(
  location: SourceLocation,
  kind: "number" | "name",
  blocks: readonly RawBlock[],
  context: ColumnContext,
  hasNames: boolean,
): Column {
  const rawColumns = blocks.map(({ columns }) => columns[0]);
  const missingCodes = new Map(context.missingCodes?.map((code) => [code.toLowerCase(), ""]));
  const parsed = parseColumn(kind, rawColumns, context, missingCodes);
  parsed.forEach(({ errors }, i) => {
    const { codes, texts } = rawColumns[i];
    const row = errors.size === 0 ? -1 : codes.findIndex((code) => errors.has(code));
    if (row < 0) return;
    const value = quoteCell(texts[codes[row]], hasNames);
    const cellCount = sum(
      parsed.map(({ errors }, block) => rawColumns[block].codes.filter((code) => errors.has(code)).length),
    );
    const advice = kind === "number" ? " To read the column as categories, put it in factor()." : "";
    throw createFileError(
      { ...location, line: blocks[i].line[row] },
      `${value} ${errors.get(codes[row])?.cause} The column has ${formatCountOf(cellCount, "such cell")}.${advice}`,
    );
  });
  const length = sum(rawColumns.map(({ codes }) => codes.length));
  let next = 0;
  if (kind === "number") {
    const values = new Float64Array(length);
    for (const { cells } of parsed) {
      const { codes, values: numbers } = cells as Required<NumberCells>;
      lookUpValues(new Float64Array(numbers), codes, values.subarray(next, (next += codes.length)));
    }
    return { kind: "numeric", values };
  }
  const texts = parsed.map(({ cells }) => cells as TextCells);
  // Whole numbers are ordered by value, as they are in a numeric column.
  const isNumbered = texts.every(({ labels }) =>
    labels.every((label) => label === null || /^\d+$/.test(label)),
  );
  const { labels, recodings } = mergeDictionaries(
    isNumbered ? "id" : kind,
    texts.map(({ labels }) => labels),
  );
  const codes = new Int32Array(length);
  for (const cells of texts) {
    const recoding = recodings.get(cells.labels) as Int32Array;
    applyRecoding(codes.subarray(next, (next += cells.codes.length)), cells.codes, recoding);
  }
  return { kind: "factor", codes, labels };
}

function lookUpValues(values: Float64Array, codes: ArrayLike<number>, target: Float64Array): void {
  target.set(codes);
  for (let row = 0; row < target.length; row++) target[row] = values[target[row] | 0];
}
