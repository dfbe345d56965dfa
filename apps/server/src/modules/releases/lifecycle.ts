import { ChalklineError } from "@chalkline/estimation/internal";
import {
  type AuditEvent,
  buildSubjectTag,
  requireEvent,
  throwVerificationError,
} from "@chalkline/ledger/internal";
import { getAuditLog } from "../../core/audit/log.ts";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import { loadVerifiedEntries } from "../../core/audit/verified-entries.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { ReleaseEvent, Transaction } from "../../platform/database/prisma.ts";
import { validateUserText } from "../../platform/graphql/user-text.ts";
import { withAdvisoryLock } from "../../platform/store/advisory-lock.ts";
import type { Store } from "../../platform/store/store.ts";
import {
  addPublication,
  addWithdrawals,
  checkSignOff,
  notifyAffectedUsers,
  refreshEstimateStatistics,
  requirePassed,
} from "../publication/index.ts";
import { verifyStoredRun } from "../replay/index.ts";
import { fetchRelease, findEvent, readEntries, type ReleaseRow } from "./record.ts";

export const DEFAULT_APPEAL_DAYS = 30;
const MAX_APPEAL_DAYS = 730;

const ACTIONS = {
  signedOff: "release.signed-off",
  published: "release.published",
  rescheduled: "release.rescheduled",
  withdrawn: "release.withdrawn",
} as const;

type Change = Pick<ReleaseEvent, "change"> & Partial<Pick<ReleaseEvent, "text" | "appealsCloseAt">>;

/** Appends `change` to the release's history, and logs it after `runEvents`. Needs the advisory lock. */
async function addReleaseEvent(
  tx: Transaction,
  { store, actor }: { store: Store; actor: Viewer },
  { id: releaseId, events, result }: ReleaseRow,
  change: Change,
  runEvents: readonly AuditEvent[] = [],
): Promise<void> {
  const row = await tx.releaseEvent.create({
    data: { ...change, releaseId, position: events.length, time: new Date(), author: actor.email },
  });
  const event = { action: ACTIONS[row.change], releaseId, recordDigest: computeRecordDigest(row) };
  await getAuditLog(store).append(tx, actor, ...runEvents, event);
  if (row.change === "published" || row.change === "withdrawn")
    await notifyAffectedUsers(
      tx,
      { store, actor },
      row.change,
      result?.runIds.map((runId) => ({ runId })) ?? [],
    );
}

/** Throws unless the release is at `stage`. `operation` completes "cannot be", as in `signed off`. */
function requireStage(release: ReleaseRow, stage: "draft" | "published", operation: string): ReleaseRow {
  const isPublished = findEvent(release, "published") !== undefined;
  const obstacle = [
    !release.result && "has no results",
    findEvent(release, "withdrawn") && "was withdrawn",
    isPublished && stage === "draft" && "is already published",
    !isPublished && stage === "published" && "is not published",
  ].find((text) => typeof text === "string");
  if (obstacle === undefined) return release;
  throw new ChalklineError(
    "CONFLICT",
    `Release "${release.name}" cannot be ${operation}, since it ${obstacle}.`,
  );
}

function computeAppealsDeadline(appealDays: number): Date {
  if (appealDays < 0 || appealDays > MAX_APPEAL_DAYS)
    throw new ChalklineError(
      "INVALID_INPUT",
      `appealDays must be from 0 to ${MAX_APPEAL_DAYS}, and is ${appealDays}.`,
    );
  return new Date(Temporal.Now.instant().add({ hours: 24 * appealDays }).epochMilliseconds);
}

/** Checks that the recorded checks, and the stored rows that they were made for, are those that were logged. */
async function verifyStoredRelease(store: Store, release: ReleaseRow): Promise<void> {
  const { id, result } = release;
  const entries = await loadVerifiedEntries(store, ["release.prepared"], buildSubjectTag("release", id));
  if (!result || requireEvent(entries, "release.prepared").recordDigest !== computeRecordDigest(result))
    throwVerificationError(`The result of release ${id} was altered.`);
  for (const { runId, rowsDigest } of readEntries(release))
    if (runId !== null) await verifyStoredRun(store, runId, rowsDigest);
}

export function signOffRelease(store: Store, actor: Viewer, id: string, inputText: string): Promise<void> {
  const text = validateUserText(inputText, "A sign-off");
  return withAdvisoryLock(store, async (tx) => {
    const release = requireStage(await fetchRelease(tx, id), "draft", "signed off");
    await addReleaseEvent(tx, { store, actor }, release, { change: "signedOff", text });
  });
}

/** Publishes all of a release's runs in one transaction, and opens its appeals. Repeating it changes nothing. */
export async function publishRelease(
  store: Store,
  actor: Viewer,
  id: string,
  appealDays = DEFAULT_APPEAL_DAYS,
): Promise<void> {
  const appealsCloseAt = computeAppealsDeadline(appealDays);
  const isInForce = (row: ReleaseRow): boolean =>
    !!findEvent(row, "published") && !findEvent(row, "withdrawn");
  const draft = await fetchRelease(store.db, id);
  if (isInForce(draft)) return;
  requireStage(draft, "draft", "published");
  const signOff = await checkSignOff(store, "release.signed-off", buildSubjectTag("release", id));
  const entries = readEntries(draft);
  requirePassed(`Release "${draft.name}"`, [...entries.flatMap(({ checks }) => checks), ...signOff]);
  await verifyStoredRelease(store, draft);

  await refreshEstimateStatistics(store);
  await withAdvisoryLock(store, async (tx) => {
    const release = await fetchRelease(tx, id);
    if (isInForce(release)) return;
    requireStage(release, "draft", "published");
    const events: AuditEvent[] = [];
    for (const { runId, checks } of entries) {
      if (runId === null) continue;
      events.push(
        ...(await addPublication(tx, actor, { runId, checks: [...checks, ...signOff] }, { releaseId: id })),
      );
    }
    await addReleaseEvent(tx, { store, actor }, release, { change: "published", appealsCloseAt }, events);
  });
}

/** Ends the appeals window `appealDays` from now, which can also open it again. */
export function scheduleAppeals(store: Store, actor: Viewer, id: string, appealDays: number): Promise<void> {
  const appealsCloseAt = computeAppealsDeadline(appealDays);
  return withAdvisoryLock(store, async (tx) => {
    const release = requireStage(await fetchRelease(tx, id), "published", "appealed");
    await addReleaseEvent(tx, { store, actor }, release, { change: "rescheduled", appealsCloseAt });
  });
}

/** Permanently hides a release's runs and amendments from schools. Nothing is deleted. */
export function withdrawRelease(store: Store, actor: Viewer, id: string, inputReason: string): Promise<void> {
  const reason = validateUserText(inputReason, "The reason");
  return withAdvisoryLock(store, async (tx) => {
    const release = requireStage(await fetchRelease(tx, id), "published", "withdrawn");
    const events = await addWithdrawals(tx, actor, release.result?.runIds ?? [], reason);
    await addReleaseEvent(tx, { store, actor }, release, { change: "withdrawn", text: reason }, events);
  });
}
