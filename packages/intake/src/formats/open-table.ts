import { open, stat } from "node:fs/promises";
import { basename } from "node:path";
import { createFileError, formatTruncatedList } from "../diagnostics/file-error.ts";
import { checkCount, checkSize, LIMITS } from "../diagnostics/limits.ts";
import { openDelimited } from "./delimited.ts";
import type { FileOnDisk, TableFile } from "./table-file.ts";

export interface TableLocation {
  readonly path: string;
  readonly name?: string;
  /** The text of an archive's member, which is read in place of `path`. */
  readonly content?: Uint8Array;
  readonly sheet?: string | null;
  readonly encoding?: string | null;
}

export const ZIP_SIGNATURE = "PK\x03\x04";

const SYSTEM_CAUSES = new Map([
  ["ENOENT", "there is no such file."],
  ["ENOTDIR", "there is no such file."],
  ["EACCES", "there is no permission to read it."],
]);

/**
 * The format is detected from the first bytes, since uploads and renamed files have no reliable extension. Of a workbook's
 * sheets, the named one is opened, or else the only one for which `isMatch` is true.
 */
export async function openTable(
  { path, name = basename(path), content, sheet, encoding }: TableLocation,
  isMatch: (table: TableFile) => boolean,
): Promise<TableFile> {
  const { bytes, signature } = content
    ? { bytes: content.length, signature: "" }
    : await inspectFile(path, name);
  checkSize(name, "the file's size", bytes, LIMITS.fileBytes);
  const tables = await openFormat({ path, name, bytes, content }, signature, encoding);
  if (tables.every(({ head }) => head.length === 0))
    throw createFileError({ file: name }, "the file has no complete row.");
  for (const { cells } of tables.flatMap(({ head }) => head))
    checkCount(name, "columns", cells.length, LIMITS.columns);
  return tables[0].sheet === undefined ? tables[0] : chooseSheet(tables, sheet ?? undefined, isMatch);
}

function chooseSheet(
  sheets: TableFile[],
  sheetName: string | undefined,
  isMatch: (table: TableFile) => boolean,
): TableFile {
  const location = { file: sheets[0].name };
  const formatSheetNames = (tables: TableFile[]): string =>
    formatTruncatedList(tables.map(({ sheet }) => `"${sheet}"`));
  if (sheetName !== undefined) {
    const named = sheets.find(({ sheet }) => sheet === sheetName);
    if (named !== undefined) return named;
    throw createFileError(
      location,
      `no sheet with rows is named "${sheetName}". It has ${formatSheetNames(sheets)}.`,
    );
  }
  const matches = sheets.filter(isMatch);
  if (matches.length > 1)
    throw createFileError(
      location,
      `several sheets hold such a table (${formatSheetNames(matches)}). Name the one to read.`,
    );
  return matches[0] ?? sheets.reduce((best, next) => (next.head.length > best.head.length ? next : best));
}

async function openFormat(
  file: FileOnDisk,
  signature: string,
  encoding?: string | null,
): Promise<TableFile[]> {
  if (signature === ZIP_SIGNATURE) return (await import("./workbook.ts")).openWorkbook(file);
  if (signature === "PAR1") return [await (await import("./parquet.ts")).openParquet(file)];
  if (signature === "\xd0\xcf\x11\xe0") {
    const cause =
      "it is an old or password-protected Excel file. Save it as .xlsx with no password, or as CSV.";
    throw createFileError({ file: file.name }, cause);
  }
  return [await openDelimited({ ...file, encoding, gzipped: signature.startsWith("\x1f\x8b") })];
}

export async function inspectFile(path: string, name: string): Promise<{ bytes: number; signature: string }> {
  try {
    const status = await stat(path);
    if (!status.isFile())
      throw createFileError({ file: name }, "it is a folder or a pipe. Give the path of a file.");
    if (status.size === 0) throw createFileError({ file: name }, "the file is empty.");
    const handle = await open(path);
    const { buffer } = await handle.read({ buffer: Buffer.alloc(4) }).finally(() => handle.close());
    return { bytes: status.size, signature: buffer.toString("latin1") };
  } catch (error) {
    const cause = SYSTEM_CAUSES.get((error as NodeJS.ErrnoException).code ?? "");
    throw cause === undefined ? error : createFileError({ file: name }, cause);
  }
}
