import { readFile } from "node:fs/promises";
import { ChalklineError } from "@chalkline/estimation/internal";

/** Reads a JSON file that holds one object. Returns `{}` if `path` is undefined. */
export async function readSettingsFile(path: string | undefined): Promise<Record<string, unknown>> {
  if (path === undefined) return {};
  let settings: unknown;
  try {
    settings = JSON.parse(new TextDecoder().decode(await readFile(path)));
  } catch (error) {
    throw new ChalklineError("INVALID_SETTINGS", `Could not read ${path}: ${(error as Error).message}`);
  }
  if (typeof settings === "object" && settings !== null && !Array.isArray(settings)) return { ...settings };
  throw new ChalklineError("INVALID_SETTINGS", `${path} must hold one JSON object.`);
}
