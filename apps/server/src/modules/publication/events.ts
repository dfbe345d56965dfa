import { randomUUID } from "node:crypto";
import { ChalklineError } from "@chalkline/estimation/internal";
import type { AuditEvent } from "@chalkline/ledger/internal";
import {
  DATASET_FIELDS,
  fetchPublishedRuns,
  getPublicationSlot,
  isCurrent,
  listAmendments,
} from "../../core/access/published-runs.ts";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { PublicationEvent, Transaction } from "../../platform/database/prisma.ts";
import type { PublicationCheck } from "./types.ts";

// Each function needs the advisory lock, and returns the events for the caller to append to the log.

type Change = Pick<PublicationEvent, "runId" | "state"> &
  Partial<Omit<PublicationEvent, "checks">> & { readonly checks?: readonly PublicationCheck[] };

export interface CheckedRun {
  readonly runId: string;
  readonly checks: readonly PublicationCheck[];
}

export interface AmendingRun extends CheckedRun {
  readonly amendsRunId: string;
  readonly releaseId: string | null;
  /** The units that take their results from it. Null for every unit. */
  readonly unitKeys: readonly string[] | null;
}

async function addChange(
  tx: Transaction,
  actor: Viewer,
  { checks = [], ...change }: Change,
): Promise<AuditEvent> {
  const row = await tx.publicationEvent.create({
    data: {
      ...change,
      id: randomUUID(),
      time: new Date(),
      author: actor.email,
      checks: checks.map((check) => ({ ...check })),
    },
  });
  return { action: `run.${row.state}`, runId: row.runId, recordDigest: computeRecordDigest(row) };
}

/** Throws unless every check passed. `subject` starts the message, as in `Run 1`. */
export function requirePassed(subject: string, checks: readonly PublicationCheck[]): void {
  const failures = checks.filter(({ passed }) => !passed).map(({ detail }) => detail);
  if (failures.length > 0)
    throw new ChalklineError("CONFLICT", `${subject} cannot be published. ${failures.join(" ")}`);
}

/** Publishes a draft run, and supersedes the current run of its slot and those of `supersededIds`. */
export async function addPublication(
  tx: Transaction,
  actor: Viewer,
  { runId, checks }: CheckedRun,
  { releaseId = null, supersededIds = [] }: { releaseId?: string | null; supersededIds?: readonly string[] },
): Promise<AuditEvent[]> {
  const run = await tx.run.findUniqueOrThrow({ where: { id: runId } });
  const { familyId, version } = await tx.dataset.findUniqueOrThrow({
    where: { id: run.datasetId ?? "" },
    ...DATASET_FIELDS,
  });
  const slot = getPublicationSlot(run, familyId);
  const published = await fetchPublishedRuns(tx);
  const replaced = published.filter(
    (other) => isCurrent(other) && (other.slot === slot || supersededIds.includes(other.runId)),
  );
  const newer = replaced
    .filter((other) => !supersededIds.includes(other.runId))
    .flatMap((other) => [other, ...listAmendments(published, other.runId)])
    .find(({ dataset }) => dataset.version > version);
  if (newer) {
    throw new ChalklineError(
      "CONFLICT",
      `Run ${newer.runId} is published on a later version of the dataset, whose changes this would undo. ` +
        "Use the latest version, or withdraw that run first.",
    );
  }
  const unpublishedId = supersededIds.find((id) => !replaced.some((other) => other.runId === id));
  if (unpublishedId !== undefined) {
    throw new ChalklineError(
      "CONFLICT",
      `Run ${unpublishedId} cannot be superseded, since it is not published now.`,
    );
  }
  const events = [await addChange(tx, actor, { runId, state: "published", checks, releaseId })];
  for (const other of replaced)
    events.push(
      await addChange(tx, actor, { runId: other.runId, state: "superseded", supersededById: runId }),
    );
  return events;
}

export function addAmendment(
  tx: Transaction,
  actor: Viewer,
  { unitKeys, ...run }: AmendingRun,
): Promise<AuditEvent> {
  return addChange(tx, actor, {
    ...run,
    state: "published",
    amendedUnits: unitKeys && JSON.stringify(unitKeys),
  });
}

/** Withdraws those of `runIds` that are not withdrawn yet, with their amendments. */
export async function addWithdrawals(
  tx: Transaction,
  actor: Viewer,
  runIds: readonly string[],
  reason: string,
): Promise<AuditEvent[]> {
  const events: AuditEvent[] = [];
  for (const { runId, amendsRunId, state } of await fetchPublishedRuns(tx)) {
    if (state !== "withdrawn" && [runId, amendsRunId].some((id) => id !== null && runIds.includes(id)))
      events.push(await addChange(tx, actor, { runId, state: "withdrawn", reason, isReasonShown: true }));
  }
  return events;
}
