import assert from "node:assert";
import { randomUUID } from "node:crypto";
import { ChalklineError } from "@chalkline/estimation/internal";
import type { AuditEvent } from "@chalkline/ledger/internal";
import type { JobDefinition } from "../../core/api/job-definition.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { Job, Transaction } from "../../platform/database/prisma.ts";
import { acquireAdvisoryLock } from "../../platform/store/advisory-lock.ts";
import type { Store } from "../../platform/store/store.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { listLaterVersions, loadVerifiedDataset, saveDataset } from "../datasets/index.ts";
import type { CloseTask, PreparedClosure } from "./close-rosters.worker.ts";
import type { LinkChange } from "./files.ts";
import { findApproval, loadRecords, loadSchoolRows } from "./school-roster.ts";
import { addRosterEvent, fetchWindow, loadApprovals, requireOpenWindow, type WindowRow } from "./window.ts";

interface Closure {
  readonly windowId: string;
  readonly newDatasetId: string;
  /** The positions of the approvals in force when closing was requested. */
  readonly approvalPositions: readonly number[];
}

async function listApprovalPositions(db: Transaction, windowId: string): Promise<number[]> {
  return [...(await loadApprovals(db, windowId)).values()].map(({ position }) => position);
}

function createConflictError(): ChalklineError {
  return new ChalklineError(
    "CONFLICT",
    "An approval or the dataset changed meanwhile. Close the window again.",
  );
}

async function listApprovedChanges(store: Store, window: WindowRow): Promise<LinkChange[]> {
  const changes: LinkChange[] = [];
  for (const school of await loadSchoolRows(store.db, window, window.schools)) {
    const approval = findApproval(school);
    if (!approval) continue;
    for (const { studentId, subject, links } of (await loadRecords(store.columns, school)).values()) {
      for (const { teacherId, share, importedShare, lastEdit } of links) {
        if (!lastEdit || share === importedShare) continue;
        changes.push({
          schoolId: school.schoolId,
          studentId,
          subject,
          teacherId,
          importedShare,
          share,
          changedBy: lastEdit.author,
          changedAt: lastEdit.time.toISOString(),
          approvedBy: approval.author,
        });
      }
    }
  }
  return changes;
}

/** Commits the new dataset version and the window's closing together, or neither. */
export const closeRostersJob: JobDefinition<Closure> = {
  kind: "roster",

  async perform({ store, requester, signal, input: { windowId, newDatasetId, approvalPositions } }) {
    const window = await fetchWindow(store.db, windowId);
    assert(window, `Roster window ${windowId} does not exist`);
    const base = await loadVerifiedDataset(store, window.datasetId);
    const [latest = base] = await listLaterVersions(store.db, base);
    const parent = await loadVerifiedDataset(store, latest.id);
    const changes = await listApprovedChanges(store, window);
    const { directory, keys } = store;
    const task = {
      directory,
      pseudonymKey: keys.pseudonym,
      windowId,
      year: window.year,
      parent,
      newDatasetId,
      changes,
    };
    const entry = new URL("./close-rosters.worker.js", import.meta.url);
    const prepared =
      changes.length > 0 ? await runInSubprocess<CloseTask, PreparedClosure>(entry, task, { signal }) : null;

    return async (tx) => {
      await acquireAdvisoryLock(tx);
      await requireOpenWindow(tx, window);
      if ((await listApprovalPositions(tx, windowId)).join() !== approvalPositions.join())
        throw createConflictError();
      const events: AuditEvent[] = [];
      if (prepared) {
        const details = { name: parent.name, simulated: parent.simulated, createdById: requester.id };
        const { dataset, event } = await saveDataset(tx, prepared.dataset, details);
        if (dataset.version !== parent.version + 1) throw createConflictError();
        events.push(event);
      }
      const output = prepared && { datasetId: newDatasetId, file: prepared.file };
      events.push(await addRosterEvent(tx, requester, window, { step: "closed", ...output }));
      await getAuditLog(store).append(tx, requester, ...events);
      return { windowId };
    };
  },

  async onFailure(_tx, { store, input }) {
    await store.columns.destroyKey(input.newDatasetId);
  },
};

/** Queues the job that closes `window`. The edits of unapproved schools are discarded, if `allowOutstanding`. */
export function startClosing(
  store: Store,
  actor: Viewer,
  window: WindowRow,
  allowOutstanding: boolean,
): Promise<Job> {
  return store.transaction(async (tx) => {
    await requireOpenWindow(tx, window);
    const approvalPositions = await listApprovalPositions(tx, window.id);
    const outstandingCount = window.schools.length - approvalPositions.length;
    if (outstandingCount > 0 && !allowOutstanding) {
      throw new ChalklineError(
        "CONFLICT",
        `Schools that are not approved: ${outstandingCount}. Wait for them, or allow outstanding schools, ` +
          "which discards their edits.",
      );
    }
    const input = { windowId: window.id, newDatasetId: randomUUID(), approvalPositions };
    return tx.job.findUniqueOrThrow({
      where: { id: await store.jobs.enqueue(tx, closeRostersJob, input, actor) },
    });
  });
}
