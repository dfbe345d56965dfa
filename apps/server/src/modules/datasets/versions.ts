import { ChalklineError } from "@chalkline/estimation/internal";
import type { Dataset, Transaction } from "../../platform/database/prisma.ts";
import { loadRetention } from "./retention-status.ts";

type Version = Pick<Dataset, "id" | "name" | "familyId" | "version" | "keyId" | "panelDigest">;

/** The versions after `dataset` in its family, newest first. */
export function listLaterVersions(db: Transaction, { familyId, version }: Version): Promise<Version[]> {
  return db.dataset.findMany({
    where: { familyId, version: { gt: version } },
    orderBy: { version: "desc" },
    select: { id: true, name: true, familyId: true, version: true, keyId: true, panelDigest: true },
  });
}

/** The first of `versions` whose student rows have not been destroyed. */
export async function findReadableVersion(
  db: Transaction,
  versions: readonly Version[],
): Promise<Version | null> {
  for (const version of versions) if (!(await loadRetention(db, version.id)).destroyed) return version;
  return null;
}

/** Building on an earlier version would silently undo what was added since. */
export async function requireLatest(db: Transaction, parent: Version, newId = ""): Promise<void> {
  const later = (await listLaterVersions(db, parent)).find(({ id }) => id !== newId);
  if (!later) return;
  throw new ChalklineError(
    "CONFLICT",
    `That is version ${parent.version} of ${parent.name}, and the latest is version ${later.version}. ` +
      `Add the files to dataset ${later.id}, or drop the later versions' files (--drop-later-versions).`,
  );
}
