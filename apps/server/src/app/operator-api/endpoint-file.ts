import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createFileDurably, ignoreMissingFile } from "../../platform/files/durable-files.ts";
import { StoreClient } from "./client.ts";

/** The address and secret of the process that holds an embedded store. Saved in an owner-only file. */
export interface OperatorEndpoint {
  readonly url: string;
  readonly secret: string;
  /** A nonce served at `GREETING_PATH`, which detects that another program has reused the port. */
  readonly greeting: string;
}

export const GREETING_PATH = "/greeting";

function getEndpointFilePath(directory: string): string {
  return join(directory, "door.json");
}

export function removeEndpointFile(directory: string): Promise<void> {
  return rm(getEndpointFilePath(directory), { force: true });
}

export async function writeEndpointFile(
  directory: string,
  { url, secret, greeting }: OperatorEndpoint,
): Promise<void> {
  await removeEndpointFile(directory);
  await createFileDurably(getEndpointFilePath(directory), [
    Buffer.from(JSON.stringify({ url, secret, greeting })),
  ]);
}

/** A client of the server that is running on this store, or null if none is. */
export async function probeRunningServer(directory: string): Promise<StoreClient | null> {
  const fileContent = await ignoreMissingFile(readFile(getEndpointFilePath(directory), "utf8"));
  if (fileContent === null) return null;
  const { url, secret, greeting } = JSON.parse(fileContent) as OperatorEndpoint;
  const client = new StoreClient(url, secret);
  const responseText = await client.openResponse("GET", GREETING_PATH).then(text, () => null);
  return responseText === greeting ? client : null;
}
