import { execFileSync } from "node:child_process";
import { chownSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** How to start a process as someone other than root: as `nobody` if we are root, and otherwise as ourselves. */
export function getUnprivilegedIds(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"])));
  return { uid, gid };
}

export function createUnprivilegedDirectory(prefix: string) {
  const directory = mkdtempSync(join(tmpdir(), prefix));
  const { uid = -1, gid = -1 } = getUnprivilegedIds();
  chownSync(directory, uid, gid);
  return directory;
}
