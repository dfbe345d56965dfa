import { randomUUID } from "node:crypto";
import { link, mkdir, open, readdir, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

export const OWNER_ONLY_FILE = 0o600;
export const OWNER_ONLY_DIRECTORY = 0o700;
export const PARTIAL_SUFFIX = ".partial";

function hasErrorCode(error: unknown, code: string): boolean {
  return error instanceof Error && "code" in error && error.code === code;
}

/** The result of a file operation, or null if the file is not there. */
export async function ignoreMissingFile<Result>(operation: Promise<Result>): Promise<Result | null> {
  try {
    return await operation;
  } catch (error) {
    if (hasErrorCode(error, "ENOENT")) return null;
    throw error;
  }
}

export async function listNamesOlderThan(directory: string, time: Date): Promise<string[]> {
  const names = [];
  for (const name of (await ignoreMissingFile(readdir(directory))) ?? []) {
    const entry = await ignoreMissingFile(stat(join(directory, name)));
    if (entry && entry.mtime <= time) names.push(name);
  }
  return names;
}

/** Flushes a file, or a directory's list of names, to the disk. */
export async function syncPath(path: string): Promise<void> {
  const handle = await open(path, "r");
  try {
    await handle.sync();
  } catch (error) {
    // Windows has no such operation for a handle opened to read.
    if (!hasErrorCode(error, "EPERM")) throw error;
  } finally {
    await handle.close();
  }
}

export async function makeDirectory(path: string): Promise<void> {
  const firstCreated = await mkdir(path, { recursive: true, mode: OWNER_ONLY_DIRECTORY });
  if (firstCreated === undefined) return;
  for (let created = path; created.length >= firstCreated.length; created = dirname(created))
    await syncPath(dirname(created));
}

/** Creates a file atomically and fsyncs it. An existing file at `path` is left unchanged. */
export async function createFileDurably(
  path: string,
  content: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
): Promise<void> {
  const directory = dirname(path);
  const temporaryPath = join(directory, randomUUID() + PARTIAL_SUFFIX);
  await makeDirectory(directory);
  try {
    await writeFile(temporaryPath, content, { mode: OWNER_ONLY_FILE });
    await syncPath(temporaryPath);
    await link(temporaryPath, path);
  } catch (error) {
    if (!hasErrorCode(error, "EEXIST")) throw error;
  } finally {
    await rm(temporaryPath, { force: true });
  }
  await syncPath(directory);
}
