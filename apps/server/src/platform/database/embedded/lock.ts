import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { OWNER_ONLY_FILE } from "../../files/durable-files.ts";

export interface DirectoryLock {
  readonly release: () => void;
}

/** Returns null if the lock is held. The kernel releases it when the process exits or is killed. */
export function tryLockDirectory(directory: string): DirectoryLock | null {
  const descriptor = openSync(join(directory, "lock"), "a", OWNER_ONLY_FILE);
  if (tryLock(descriptor)) return { release: () => closeSync(descriptor) };
  closeSync(descriptor);
  return null;
}
