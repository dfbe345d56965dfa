import { readFile } from "node:fs/promises";
import { ChalklineError } from "@chalkline/estimation/internal";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

export function readEvidence(path: string): Promise<Buffer> {
  return readFile(path).catch(({ message }: Error) => {
    throw new ChalklineError("INVALID_INPUT", `Could not read ${path}: ${message}`);
  });
}

/** UTF-8, or what a byte-order mark says: Windows PowerShell saves a command's output as UTF-16. */
export function decodeText(bytes: Buffer): string {
  return legacyHookDecode(bytes, "utf-8");
}

export async function readText(path: string): Promise<string> {
  return decodeText(await readEvidence(path));
}
