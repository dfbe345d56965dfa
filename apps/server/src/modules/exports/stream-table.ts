import type { OutputFormat } from "@chalkline/intake/internal";
import type { DownloadFile } from "../../core/api/module.ts";
import { runWithConcurrencyLimit } from "../../platform/subprocess/concurrency-limit.ts";
import { Subprocess } from "../../platform/subprocess/subprocess.ts";
import type { TableSource, TableTask } from "./table.worker.ts";

/** A client that reads nothing for this long loses its download, which frees the subprocess's memory. */
const IDLE_TIMEOUT_MILLISECONDS = 120_000;

const CONTENT_TYPES: Readonly<Record<OutputFormat, string>> = {
  csv: "text/csv",
  parquet: "application/vnd.apache.parquet",
};

/** Builds a table in a subprocess, and reads its bytes from there as the client consumes them. */
export async function streamTable(
  source: TableSource,
  format: OutputFormat,
  name: string,
): Promise<DownloadFile> {
  const subprocess = new Subprocess<TableTask, Uint8Array>(new URL("./table.worker.js", import.meta.url));
  const first = await runWithConcurrencyLimit(() => subprocess.runTask({ source, format })).catch(
    (error: unknown) => {
      subprocess.close();
      throw error;
    },
  );
  const timer = setTimeout(() => subprocess.close(), IDLE_TIMEOUT_MILLISECONDS).unref();
  async function* readChunks(): AsyncGenerator<Uint8Array> {
    try {
      for (let chunk = first; chunk.length > 0; chunk = await subprocess.runTask(null)) {
        timer.refresh();
        yield chunk;
      }
    } finally {
      clearTimeout(timer);
      subprocess.close();
    }
  }
  return {
    filename: `${name.replace(/[^a-z0-9]+/gi, "-")}.${format}`,
    contentType: CONTENT_TYPES[format],
    body: readChunks(),
  };
}
