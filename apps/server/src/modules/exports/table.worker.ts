import { encodeTable, type OutputFormat } from "@chalkline/intake/internal";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { buildPublicTable, type PublicSource } from "./public-table.ts";
import { buildSampleTable, type SampleSource } from "./sample-table.ts";

const CHUNK_BYTES = 2 ** 22;

export type TableSource = PublicSource | SampleSource;

/** Opens a table, or with null continues it. Each reply is the next bytes, and is empty after the last. */
export type TableTask = { readonly source: TableSource; readonly format: OutputFormat } | null;

let remaining: Iterator<Uint8Array> = [].values();

serveTask<TableTask, Uint8Array>(async (task) => {
  if (task) {
    const { source, format } = task;
    const table = source.kind === "sample" ? await buildSampleTable(source) : buildPublicTable(source);
    remaining = (await encodeTable(table, format))[Symbol.iterator]();
  }
  const chunks: Uint8Array[] = [];
  for (let size = 0; size < CHUNK_BYTES; size += chunks[chunks.length - 1].length) {
    const next = remaining.next();
    if (next.done) break;
    chunks.push(next.value);
  }
  return Buffer.concat(chunks);
});
