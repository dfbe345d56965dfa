import type { Cells } from "./record-batch.ts";
import type { RawColumn } from "../formats/table-file.ts";
import type { FieldKind } from "../fields/fields.ts";
import { LIMITS } from "../diagnostics/limits.ts";
import { CellError, type CellValue, isMissing } from "../cells/cell.ts";
import { type ColumnContext, createColumnParser } from "../cells/column-parser.ts";

export interface ParsedColumn {
  /** A cell that cannot be read is empty here. */
  readonly cells: Cells;
  /** By code. */
  readonly errors: ReadonlyMap<number, CellError>;
}

const TOO_LONG = new CellError(`is past the limit of ${LIMITS.cellCharacters} characters.`);

const NOT_UTF8 = new CellError(
  'is not UTF-8 text. Give the encoding (--encoding windows-1252, for a CSV saved by Excel on Windows), or save the file as "CSV UTF-8".',
);

/** Reads each distinct text of one column once. `blocks` are that column in each block of the file. */
export function parseColumn(
  kind: FieldKind,
  blocks: readonly RawColumn[],
  context: ColumnContext,
  recodes: ReadonlyMap<string, string> = new Map(),
): ParsedColumn[] {
  const clean = (raw: string): string => {
    const text = raw.trim();
    return recodes.size === 0 ? text : (recodes.get(text.toLowerCase()) ?? text);
  };
  const isReadable = (text: string): boolean => !isMissing(text) && text.length <= LIMITS.cellCharacters;
  const listTexts = (): string[] => blocks.flatMap(({ texts }) => texts.map(clean).filter(isReadable));
  const { outputType, parse } = createColumnParser(kind, listTexts, context);
  return blocks.map(({ codes, texts }) => {
    const errors = new Map<number, CellError>();
    const parseCell = (raw: string, code: number): CellValue => {
      const text = clean(raw);
      if (isMissing(text)) return null;
      const isGarbled = !context.encoding && text.includes("\uFFFD");
      const value = text.length > LIMITS.cellCharacters ? TOO_LONG : isGarbled ? NOT_UTF8 : parse(text);
      if (!(value instanceof CellError)) return value;
      errors.set(code, value);
      return null;
    };
    const cells =
      outputType === "text"
        ? { codes, labels: texts.map(parseCell) as (string | null)[] }
        : { codes, values: texts.map((raw, code) => (parseCell(raw, code) as number | null) ?? NaN) };
    return { cells, errors };
  });
}

/** Error messages are stored, and any column may hold a misplaced name. If `fileHasNames`, words are omitted. */
export function quoteCell(raw: string, fileHasNames: boolean): string {
  const text = raw.trim();
  if (text.length > 40 || (fileHasNames && /\p{L}{2}/u.test(text))) return "the value";
  return JSON.stringify(text);
}
