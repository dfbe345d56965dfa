import { sum } from "@chalkline/estimation/internal";
import {
  type AsyncBuffer,
  asyncBufferFromFile,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { createFileError, wrapCorruptFileErrors } from "../diagnostics/file-error.ts";
import { checkCount, checkSize, LIMITS } from "../diagnostics/limits.ts";
import { BlockBuilder } from "./block-builder.ts";
import { decodeSignedInteger, describeColumn, findTimeZone, type ParquetColumn } from "./parquet-columns.ts";
import type { FileOnDisk, HeadRow, RawBlock, ReadRequest, TableFile } from "./table-file.ts";
import type { TypedCell } from "./typed-cell.ts";

interface ParquetFile extends FileOnDisk {
  readonly buffer: AsyncBuffer;
  readonly metadata: FileMetaData;
  readonly columns: readonly ParquetColumn[];
}

const BINARY = Symbol("bytes that are not UTF-8");
const UTF8_DECODER = new TextDecoder("utf-8", { fatal: true });

/** The library's own decoder would turn distinct binary values into equal texts. */
function decodeText(bytes?: Uint8Array): string | typeof BINARY | undefined {
  try {
    // Fixed-length values are padded with zero bytes.
    return bytes && UTF8_DECODER.decode(bytes.subarray(0, bytes.findLastIndex((byte) => byte !== 0) + 1));
  } catch {
    return BINARY;
  }
}

/** Lines are counted as if the names of the columns stood on line 1. */
export function openParquet(file: FileOnDisk): Promise<TableFile> {
  return wrapCorruptFileErrors(file.name, "Parquet file", async () => {
    const buffer = await asyncBufferFromFile(file.path);
    const metadata = await parquetMetadataAsync(buffer);
    const groups = metadata.row_groups;
    checkCount(file.name, "rows", sum(groups.map(({ num_rows }) => Number(num_rows))), LIMITS.rows);
    const unpacked = sum(groups.map(({ total_byte_size }) => Number(total_byte_size)));
    checkSize(file.name, "the unpacked size", unpacked, LIMITS.unpackedBytes);
    const elements = parquetSchema(metadata).children.map(({ element }) => element);
    const timeZone = findTimeZone(metadata);
    const columns = elements.map((element) => describeColumn(element, timeZone));
    const schema = metadata.schema.map((element) => columns[elements.indexOf(element)]?.element ?? element);
    const parquet = { ...file, buffer, metadata: { ...metadata, schema }, columns };
    const header: HeadRow = { line: 1, cells: elements.map(({ name }) => name.trim()) };
    return {
      ...file,
      format: "parquet",
      head: [header],
      read: (request) => wrapCorruptFileErrors(file.name, "Parquet file", () => readGroups(parquet, request)),
    };
  });
}

async function readGroups(file: ParquetFile, { columns, onProgress }: ReadRequest): Promise<RawBlock[]> {
  const { buffer, metadata } = file;
  const builder = new BlockBuilder(file.name, columns);
  const selected = columns.map((column) => file.columns[column]);
  const names = selected.map(({ name }) => name);
  const nested = selected.find(({ isScalar }) => !isScalar);
  if (nested !== undefined) {
    throw createFileError(
      { file: file.name, column: nested.name },
      "it holds lists or other nested values. Export it with one text or number a cell, and a row for each item of a list.",
    );
  }
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const length = Number(group.num_rows);
    const values = new Map<string, ArrayLike<unknown>[]>(names.map((name) => [name, []]));
    await parquetRead({
      ...{ file: buffer, metadata, compressors, columns: names, rowStart, rowEnd: rowStart + length },
      utf8: false,
      parsers: { stringFromBytes: decodeText },
      onChunk: ({ columnName, columnData }) => values.get(columnName)?.push(columnData),
    });
    const cells = names.map((name) => concatPages(values.get(name) ?? []));
    if (cells.some((column) => column.length !== length))
      throw new Error("A column chunk's length differs from its row group's num_rows");
    for (let row = 0; row < length; row++) {
      for (let columnIndex = 0; columnIndex < cells.length; columnIndex++) {
        const cell = cells[columnIndex][row];
        if (cell === BINARY) {
          throw createFileError(
            { file: file.name, line: rowStart + row + 2, column: names[columnIndex] },
            "the value is binary, and not UTF-8 text. Export this column as text.",
          );
        }
        const value = cell instanceof Uint8Array ? decodeSignedInteger(cell) : (cell as TypedCell);
        builder.setValue(columnIndex, value, selected[columnIndex].format);
      }
      builder.endRow(rowStart + row + 2);
    }
    rowStart += length;
    onProgress?.(rowStart / Number(metadata.num_rows));
  }
  return [builder.finish()];
}

function concatPages(pages: readonly ArrayLike<unknown>[]): ArrayLike<unknown> {
  return pages.length === 1 ? pages[0] : ([] as unknown[]).concat(...pages.map((page) => Array.from(page)));
}
