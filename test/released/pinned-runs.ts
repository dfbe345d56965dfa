import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

const FIXTURES = join(import.meta.dirname, "../deployment/fixtures");

export const RELEASED_VERSIONS = readdirSync(FIXTURES);

export interface PinnedRun {
  readonly label: string;
  readonly id: string;
  readonly kind: "model" | "study";
  readonly name: string;
  readonly engineVersion: string;
  readonly sourceRunIds: string[];
  readonly panelDigest: string | null;
  readonly settings: Record<string, unknown>;
  readonly result: never;
  readonly digest: string;
}

export const getPinnedPath = (version: string, name: string) => join(FIXTURES, version, "pinned", name);

export function readPinnedFile(version: string, name: string) {
  const bytes = readFileSync(getPinnedPath(version, name));
  return name.endsWith(".gz") ? gunzipSync(bytes) : bytes;
}

export function readPinnedRuns(version: string): PinnedRun[] {
  return JSON.parse(readPinnedFile(version, "runs.json.gz").toString());
}
