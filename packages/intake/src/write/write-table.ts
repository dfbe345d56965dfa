import { createWriteStream } from "node:fs";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { ChalklineError } from "@chalkline/estimation/internal";
import { generateCsvBytes } from "./csv.ts";
import type { OutputTable } from "./output-table.ts";

export const OUTPUT_FORMATS = ["csv", "parquet"] as const;
export type OutputFormat = (typeof OUTPUT_FORMATS)[number];

/** The bytes of a table. CSV is encoded as it is read. */
export async function encodeTable(table: OutputTable, format: OutputFormat): Promise<Iterable<Uint8Array>> {
  return format === "csv"
    ? generateCsvBytes(table)
    : [await (await import("./parquet.ts")).encodeParquet(table)];
}

/**
 * Writes a table. In CSV, text that a spreadsheet would run as a formula gets a leading apostrophe.
 *
 * @param table Headers with their columns.
 * @param to A path, or a stream, which is left open.
 * @param format By default `parquet` for a path that ends in `.parquet`, and otherwise `csv`.
 * @throws A `ChalklineError` with code `UNAVAILABLE` if the path cannot be written.
 * @example
 * await writeTable([["unit_id", ["T1", "T2"]], ["estimate", [0.12, null]]], "table.csv");
 */
export async function writeTable(
  table: OutputTable,
  to: string | Writable,
  format: OutputFormat = typeof to === "string" && to.endsWith(".parquet") ? "parquet" : "csv",
): Promise<void> {
  const chunks = await encodeTable(table, format);
  if (typeof to !== "string") return pipeline(chunks, to, { end: false });
  try {
    await pipeline(chunks, createWriteStream(to, { highWaterMark: 2 ** 20 }));
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new ChalklineError("UNAVAILABLE", `Could not write ${to} (${error.message}).`, { cause: error });
  }
}
