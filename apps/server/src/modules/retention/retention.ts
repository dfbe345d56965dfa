import { ChalklineError } from "@chalkline/estimation/internal";
import type { AuditEvent } from "@chalkline/ledger/internal";
import { getAuditLog } from "../../core/audit/log.ts";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import type {
  Dataset,
  RetentionChange,
  RetentionEvent,
  Transaction,
} from "../../platform/database/prisma.ts";
import { validateUserText } from "../../platform/graphql/user-text.ts";
import { withAdvisoryLock } from "../../platform/store/advisory-lock.ts";
import { purgeReplacedResults } from "../../platform/store/purge.ts";
import type { Store } from "../../platform/store/store.ts";
import { loadRetention, type Retention } from "../datasets/index.ts";
import { getExplanationWorkers } from "../explanations/index.ts";
import { type LegacyStudy, listLegacyStudies, redactLegacyStudy } from "../runs/index.ts";

export const VERSION_CHOICES = ["all", "this"] as const;
export type VersionChoice = (typeof VERSION_CHOICES)[number];

/** Versions share most of their rows, and a dispute over one needs the others. */
async function requireNoHold(tx: Transaction, { familyId }: Dataset): Promise<void> {
  for (const { id } of await tx.dataset.findMany({ where: { familyId }, select: { id: true } })) {
    if (!(await loadRetention(tx, id)).held) continue;
    throw new ChalklineError(
      "CONFLICT",
      `Dataset ${id} is under a legal hold, which covers all its versions.`,
    );
  }
}

/** A pending correction is encrypted with the dataset's key, and could not be decided without it. */
async function requireNoPendingCorrection(tx: Transaction, datasetId: string): Promise<void> {
  const pending = await tx.correction.findFirst({ where: { datasetId, decision: null } });
  if (pending)
    throw new ChalklineError("CONFLICT", `Correction ${pending.id} must first be accepted or declined.`);
}

function findConflict(change: RetentionChange, { held, destroyed }: Retention): string | null {
  if (destroyed) return "The dataset's student rows have been destroyed.";
  if (change === "held" && held) return "The dataset is already under a legal hold.";
  return change === "released" && !held ? "The dataset is not under a legal hold." : null;
}

/** Stores the change, and returns its event for the caller to append. */
async function recordChange(
  tx: Transaction,
  { history }: Retention,
  data: Pick<RetentionEvent, "datasetId" | "change" | "reason" | "author">,
): Promise<AuditEvent> {
  const row = await tx.retentionEvent.create({
    data: { ...data, position: history.length, time: new Date() },
  });
  return {
    action: `dataset.${data.change}`,
    datasetId: data.datasetId,
    recordDigest: computeRecordDigest(row),
  };
}

/** Places or lifts a legal hold. */
export async function changeHold(
  store: Store,
  actor: Viewer,
  { id: datasetId }: Dataset,
  change: "held" | "released",
  inputReason: string,
): Promise<void> {
  const reason = validateUserText(inputReason, "The reason");
  await withAdvisoryLock(store, async (tx) => {
    const retention = await loadRetention(tx, datasetId);
    const conflict = findConflict(change, retention);
    if (conflict) throw new ChalklineError("CONFLICT", conflict);
    const event = await recordChange(tx, retention, { datasetId, change, reason, author: actor.email });
    await getAuditLog(store).append(tx, actor, event);
  });
}

/** The versions that `choice` selects. With no choice, throws if another version would keep the rows. */
async function selectVersions(
  tx: Transaction,
  dataset: Dataset,
  choice: VersionChoice | null,
): Promise<Dataset[]> {
  if (choice === "this") return [dataset];
  const versions = await tx.dataset.findMany({
    where: { familyId: dataset.familyId },
    orderBy: { version: "asc" },
  });
  if (choice === "all") return versions;
  const otherNumbers: number[] = [];
  for (const { id, version } of versions)
    if (id !== dataset.id && !(await loadRetention(tx, id)).destroyed) otherNumbers.push(version);
  if (otherNumbers.length === 0) return [dataset];
  throw new ChalklineError(
    "CONFLICT",
    `Nothing was destroyed: the student rows are also in version ${otherNumbers.join(", ")} of this dataset. ` +
      "Destroy all versions (--versions all, or `versions: ALL`), or this one alone (--versions this, or `versions: THIS`).",
  );
}

/** Destroys the keys to the student rows. Repeating it completes a destruction that was interrupted. */
export async function destroyStudentRows(
  store: Store,
  actor: Viewer,
  dataset: Dataset,
  request: { readonly reason: string; readonly versions?: VersionChoice | null },
): Promise<void> {
  const reason = validateUserText(request.reason, "The reason");
  const choice = request.versions ?? null;
  const studies: LegacyStudy[] = [];
  for (const version of await selectVersions(store.db, dataset, choice ?? "this"))
    studies.push(...(await listLegacyStudies(store, version)));

  const versions = await withAdvisoryLock(store, async (tx) => {
    const events: AuditEvent[] = [];
    await requireNoHold(tx, dataset);
    const selected = await selectVersions(tx, dataset, choice);
    for (const { id: datasetId } of selected) {
      const retention = await loadRetention(tx, datasetId);
      if (retention.destroyed) continue;
      await requireNoPendingCorrection(tx, datasetId);
      events.push(
        await recordChange(tx, retention, { datasetId, change: "destroyed", reason, author: actor.email }),
      );
    }
    for (const study of studies) events.push(...(await redactLegacyStudy(tx, study)));
    if (events.length > 0) await getAuditLog(store).append(tx, actor, ...events);
    return selected;
  });
  // Only once it is logged, since it cannot be undone.
  for (const { keyId } of versions) {
    await store.columns.destroyKey(keyId);
    getExplanationWorkers(store).evict(keyId);
  }
  if (studies.length > 0) await purgeReplacedResults(store);
}
