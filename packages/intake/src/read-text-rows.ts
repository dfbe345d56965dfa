import { sumBy } from "@chalkline/estimation/internal";
import { isMissing, normaliseIdentifier } from "./cells/cell.ts";
import { createFileError } from "./diagnostics/file-error.ts";
import { checkCount } from "./diagnostics/limits.ts";
import { openTable, type TableLocation } from "./formats/open-table.ts";
import type { HeadRow, TableFile } from "./formats/table-file.ts";

export interface TextRowRequest<Name extends string> extends TableLocation {
  readonly required: readonly Name[];
  readonly optional: readonly Name[];
  readonly maxRows: number;
}

export interface TextRow<Name extends string> {
  readonly line: number;
  /** Trimmed. A missing value, or a cell of an absent column, is the empty string. */
  readonly cells: Readonly<Record<Name, string>>;
}

/** Reads the named columns of a table in any format as text. Headers match in any case and punctuation. */
export async function readTextRows<Name extends string>(
  request: TextRowRequest<Name>,
): Promise<TextRow<Name>[]> {
  const { required, optional, maxRows } = request;
  const findIndexes = ({ cells }: HeadRow, name: string): number[] =>
    cells.flatMap((cell, index) => (normaliseIdentifier(cell) === normaliseIdentifier(name) ? index : []));
  const findHeader = ({ head }: TableFile): HeadRow | undefined =>
    head.find((row) => required.every((name) => findIndexes(row, name).length > 0));
  const table = await openTable(request, (sheet) => findHeader(sheet) !== undefined);
  const header = findHeader(table);
  if (!header)
    throw createFileError({ file: table.name }, `no row has the headers ${required.join(" and ")}.`);

  const names = [...required, ...optional];
  const duplicate = names.find((name) => findIndexes(header, name).length > 1);
  if (duplicate)
    throw createFileError({ file: table.name, line: header.line }, `two columns are headed ${duplicate}.`);
  const indexes = names.map((name) => findIndexes(header, name).at(0));
  const columns = indexes.filter((index) => index !== undefined).sort((a, b) => a - b);
  const blocks = await table.read({ header, columns });
  checkCount(
    table.name,
    "rows",
    sumBy(blocks, ({ line }) => line.length),
    maxRows,
  );

  return blocks.flatMap((block) => {
    const rawColumns = indexes.map((index) =>
      index === undefined ? null : block.columns[columns.indexOf(index)],
    );
    return Array.from(block.line, (line, row) => {
      const texts = rawColumns.map((column) => column?.texts[column.codes[row]]?.trim() ?? "");
      const entries = names.map((name, index) => [name, isMissing(texts[index]) ? "" : texts[index]]);
      return { line, cells: Object.fromEntries(entries) as Record<Name, string> };
    });
  });
}
