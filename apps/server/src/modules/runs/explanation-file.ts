import { deserialize, serialize } from "node:v8";
import { createSnapshot, type FittedRun, type RunSnapshot } from "@chalkline/estimation/internal";
import { computeJsonDigest } from "@chalkline/ledger/internal";
import type { ColumnFiles } from "../../platform/files/column-files.ts";

/** Raise it with any change to `RunSnapshot`. Each run's file is then computed again at its next explanation. */
const FORMAT_VERSION = 1;

/** The name of the file that engine `engineVersion` writes for the run. */
export function getExplanationFileName(runId: string, engineVersion: string): string {
  return computeJsonDigest({ explanation: FORMAT_VERSION, runId, engineVersion });
}

/** Stores what the run's explanations need, under its dataset's key. */
export async function writeExplanationFile(
  files: ColumnFiles,
  keyId: string,
  runId: string,
  fitted: FittedRun,
): Promise<void> {
  const name = getExplanationFileName(runId, fitted.run.engineVersion);
  await files.write(keyId, serialize(createSnapshot(fitted)), name);
}

/** `byteCount` is the snapshot's size in memory. */
export async function readExplanationFile(
  files: ColumnFiles,
  keyId: string,
  name: string,
): Promise<{ snapshot: RunSnapshot; byteCount: number }> {
  const bytes = await files.read(keyId, name);
  return { snapshot: deserialize(bytes) as RunSnapshot, byteCount: bytes.length };
}
