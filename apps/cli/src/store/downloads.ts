import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { StoreClient } from "./client.ts";

/** Downloads a JSON report, which has the library's field names and enum values. */
export async function downloadJson<Value>(client: StoreClient, path: string): Promise<Value> {
  return (await json(await client.openResponse("GET", `/downloads/${path}`))) as Value;
}

/** Saves `/downloads/<path>` to `file`, or streams it to stdout if `file` is undefined. */
export async function saveOrPrint(client: StoreClient, path: string, file?: string): Promise<void> {
  if (file !== undefined) return client.download(path, file);
  await pipeline(await client.openResponse("GET", `/downloads/${path}`), process.stdout, {
    end: false,
  }).catch((error: NodeJS.ErrnoException) => {
    // The reader of stdout, such as `head`, has closed the pipe.
    if (error.code !== "EPIPE") throw error;
  });
}
