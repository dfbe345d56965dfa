import { readFile } from "node:fs/promises";
import { unzipSync } from "fflate";
import readExcelFile from "read-excel-file/universal";
import { createFileError, wrapCorruptFileErrors } from "../diagnostics/file-error.ts";
import { checkCount, checkSize, checkUnpackedSize, LIMITS } from "../diagnostics/limits.ts";
import { BlockBuilder } from "./block-builder.ts";
import {
  applyIdFormat,
  type CellAddress,
  parseColumnLetters,
  readSheetMarkup,
  type WorkbookParts,
} from "./sheet-markup.ts";
import { type FileOnDisk, HEAD_ROWS, isBlank, type ReadRequest, type TableFile } from "./table-file.ts";
import { formatTypedCell, type TypedCell } from "./typed-cell.ts";

const SHEET_ROWS = 2 ** 20;
const MAX_ERROR_LENGTH = 20;
const ADDRESS = /<(?:\w+:)?(?:row|c)\s(?:[^<>]{0,200}?\s)?r\s*=\s*["']([A-Z]*)(\d+)["'][^<>]*>/g;

/** Each sheet that holds anything. Lines are the sheet's row numbers. */
export async function openWorkbook(file: FileOnDisk): Promise<TableFile[]> {
  checkSize(file.name, "the workbook's size", file.bytes, LIMITS.workbookUnpackedBytes);
  const bytes = await readFile(file.path);
  const { parts, sheets } = await wrapCorruptFileErrors(file.name, "workbook", async () => ({
    parts: unpackParts(file, bytes),
    sheets: await readExcelFile(new Blob([bytes])),
  }));
  return sheets
    .map(({ sheet, data }) => createSheetTable(file, parts, sheet, data))
    .filter(({ head }) => head.length > 0);
}

/** Checks each sheet's extent: the reader fills in its whole rectangle, so one far-off cell could exhaust memory. */
function unpackParts({ name, bytes }: FileOnDisk, archive: Uint8Array): WorkbookParts {
  let unpacked = 0;
  const parts = unzipSync(archive, {
    filter: (entry) => {
      checkUnpackedSize(name, bytes, (unpacked += entry.originalSize), LIMITS.workbookUnpackedBytes);
      return /\.(?:xml|rels)$/.test(entry.name);
    },
  });
  if (!Object.keys(parts).some((part) => part.endsWith("workbook.xml"))) {
    throw createFileError(
      { file: name },
      "it is a zip archive but no Excel workbook, nor a OneRoster export given as a roster. Unpack it, or save it as .xlsx or CSV.",
    );
  }
  let cells = 0;
  for (const xml of Object.values(parts)) {
    let rows = 0;
    let columns = 0;
    for (const [tag, letters, row] of Buffer.from(xml.buffer, xml.byteOffset, xml.length)
      .toString("latin1")
      .matchAll(ADDRESS)) {
      checkCount(name, "rows in a sheet", Number(row), SHEET_ROWS);
      if (letters === "" || tag.endsWith("/>")) continue;
      rows = Math.max(rows, Number(row));
      columns = Math.max(columns, parseColumnLetters(letters));
    }
    checkCount(name, "columns", columns, LIMITS.columns);
    checkCount(name, "cells", (cells += rows * columns), LIMITS.workbookCells);
  }
  return parts;
}

function createSheetTable(
  file: FileOnDisk,
  parts: WorkbookParts,
  sheet: string,
  data: TypedCell[][],
): TableFile {
  const lines = data.flatMap((row, i) =>
    row.every((cell) => cell === null || isBlank(formatTypedCell(cell))) ? [] : i + 1,
  );
  return {
    ...file,
    format: "xlsx",
    sheet,
    head: lines
      .slice(0, HEAD_ROWS)
      .map((line) => ({ line, cells: data[line - 1].map((cell) => formatTypedCell(cell).trim()) })),
    read: (request) =>
      wrapCorruptFileErrors(file.name, "workbook", () => {
        applyMarkup({ file, parts, sheet, data }, request);
        const builder = new BlockBuilder(file.name, request.columns);
        for (const line of lines)
          if (line > request.header.line) builder.addRow(line, data[line - 1], formatTypedCell);
        return Promise.resolve([builder.finish()]);
      }),
  };
}

interface Sheet {
  readonly file: FileOnDisk;
  readonly parts: WorkbookParts;
  readonly sheet: string;
  readonly data: TypedCell[][];
}

/** Makes the requested cells of `data` what the spreadsheet shows. Throws at one that shows no value. */
function applyMarkup({ file, parts, sheet, data }: Sheet, { header, columns }: ReadRequest): void {
  const isRead = ({ line, column }: CellAddress): boolean => line > header.line && columns.includes(column);
  const createCellError = ({ line, column }: CellAddress, cause: string): Error =>
    createFileError({ file: file.name, line, column: header.cells[column] }, cause);
  const { invalidCells, mergedRanges } = readSheetMarkup(parts, sheet, (address, format) => {
    const value = data.at(address.line - 1)?.[address.column];
    if (isRead(address) && typeof value === "number" && /^\d+$/.test(formatTypedCell(value)))
      data[address.line - 1][address.column] = applyIdFormat(format, value);
  });
  // #N/A is a missing value, as in a CSV file.
  const invalid = invalidCells.find((cell) => isRead(cell) && cell.error !== "#N/A");
  if (invalid !== undefined) {
    throw createCellError(
      invalid,
      invalid.error === null
        ? "the cell's formula has no saved result. Open the workbook in a spreadsheet program and save it again."
        : `the cell shows the error ${invalid.error.slice(0, MAX_ERROR_LENGTH)}. Repair its formula, or empty the cell.`,
    );
  }
  let filledCount = 0;
  for (const { first, last } of mergedRanges) {
    const value = data.at(first.line - 1)?.[first.column];
    if (first.line <= header.line || value == null) continue;
    const covered = columns.find((column) => column > first.column && column <= last.column);
    if (covered !== undefined) {
      throw createCellError(
        { line: first.line, column: covered },
        "the cell is merged with one in another column. Unmerge them, or remove the row if it is a title or a note.",
      );
    }
    if (!isRead(first)) continue;
    const rows = data.slice(first.line, last.line);
    checkCount(file.name, "merged cells", (filledCount += rows.length), LIMITS.workbookCells);
    for (const row of rows) row[first.column] = value;
  }
}
