import {
  type AuditAction,
  type AuditEvent,
  toCanonicalJson,
  throwVerificationError,
  listSubjectTags,
} from "@chalkline/ledger/internal";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import { RosterStep, type User } from "../../platform/database/prisma.ts";
import type { Snapshot } from "./snapshot.ts";

/** Each row must have its entry, and each entry its row. Returns how many there are. */
function matchRows<Row extends object>(
  rows: readonly Row[],
  changes: readonly AuditEvent[],
  actions: readonly AuditAction[],
  describe: (row: Row) => string,
): number {
  const unmatched = new Map<string, AuditEvent>();
  for (const event of changes) {
    if (actions.includes(event.action) && "recordDigest" in event) unmatched.set(event.recordDigest, event);
  }
  for (const row of rows) {
    if (!unmatched.delete(computeRecordDigest(row)))
      throwVerificationError(`${describe(row)} was altered, or added without a log entry.`);
  }
  for (const event of unmatched.values()) {
    throwVerificationError(
      `The log has ${event.action} for ${listSubjectTags(event).join(" and ")}, but its record was deleted.`,
    );
  }
  return rows.length;
}

type Access = Pick<User, "email" | "schoolIds" | "teacherId"> & {
  readonly role: string;
  readonly districtId?: string | null;
};

function serializeAccess(
  { email, role, schoolIds, teacherId, districtId = null }: Access,
  removed: boolean,
): string {
  return toCanonicalJson({ email, role, schoolIds: schoolIds?.toSorted(), teacherId, districtId, removed });
}

/** User rows are mutable, so each is compared with the latest entry about that user. */
function matchUsers(users: readonly User[], changes: readonly AuditEvent[]): number {
  const logged = new Map<string, string>();
  for (const event of changes) {
    if ("schoolIds" in event)
      logged.set(event.userId, serializeAccess(event, event.action === "user.removed"));
  }
  for (const user of users) {
    if (logged.get(user.id) !== serializeAccess(user, user.removedAt !== null)) {
      throwVerificationError(
        `User ${user.email} was added, or had their role or schools changed, without a log entry.`,
      );
    }
    logged.delete(user.id);
  }
  for (const id of logged.keys())
    throwVerificationError(`User ${id} is in the log, but their record was deleted.`);
  return users.length;
}

/** Checks every table of small records, and returns how many rows they hold. */
export function verifyRecords(snapshot: Snapshot, changes: readonly AuditEvent[]): number {
  return [
    matchRows(snapshot.datasets, changes, ["dataset.imported"], ({ id }) => `The record of dataset ${id}`),
    matchRows(
      snapshot.publications,
      changes,
      ["run.published", "run.superseded", "run.withdrawn"],
      ({ runId, state }) => `The publication state "${state}" of run ${runId}`,
    ),
    matchRows(snapshot.releases, changes, ["release.created"], ({ id }) => `Release ${id}`),
    matchRows(
      snapshot.releaseResults,
      changes,
      ["release.prepared"],
      ({ releaseId }) => `The result of release ${releaseId}`,
    ),
    matchRows(
      snapshot.releaseEvents,
      changes,
      ["release.signed-off", "release.published", "release.rescheduled", "release.withdrawn"],
      ({ releaseId, change }) => `The "${change}" event of release ${releaseId}`,
    ),
    matchRows(
      snapshot.notes,
      changes,
      ["run.noted", "run.signed-off"],
      ({ id, runId }) => `Note ${id} on run ${runId}`,
    ),
    matchRows(snapshot.corrections, changes, ["correction.requested"], ({ id }) => `Correction ${id}`),
    matchRows(
      snapshot.decisions,
      changes,
      ["correction.accepted", "correction.declined"],
      ({ correctionId }) => `The decision on correction ${correctionId}`,
    ),
    matchRows(
      snapshot.retention,
      changes,
      ["dataset.held", "dataset.released", "dataset.destroyed"],
      ({ datasetId, change }) => `The record that dataset ${datasetId} was ${change}`,
    ),
    matchRows(snapshot.rosterWindows, changes, ["roster.opened"], ({ id }) => `Roster window ${id}`),
    matchRows(
      snapshot.rosterEvents,
      changes,
      Object.values(RosterStep).map((step) => `roster.${step}` as const),
      ({ windowId, step }) => `The "${step}" event of roster window ${windowId}`,
    ),
    matchUsers(snapshot.users, changes),
  ].reduce((total, rows) => total + rows);
}
