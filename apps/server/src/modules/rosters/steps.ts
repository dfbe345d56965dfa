import { ChalklineError } from "@chalkline/estimation/internal";
import { LIMITS } from "@chalkline/intake/internal";
import type { Context } from "../../core/access/context.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import type { RosterEvent } from "../../platform/database/prisma.ts";
import { writeEncryptedJson } from "../../platform/files/encrypted-json.ts";
import { withAdvisoryLock } from "../../platform/store/advisory-lock.ts";
import type { EditsFile, LinkEdit } from "./files.ts";
import {
  classifyRecord,
  findApproval,
  findSubmission,
  formatRecordKey,
  loadRecords,
  loadSchoolRows,
  type SchoolRow,
} from "./school-roster.ts";
import { addRosterEvent, getWindow, requireOpenWindow } from "./window.ts";

export interface SchoolAddress {
  readonly windowId: string;
  readonly schoolId: string;
}

type StepFields = Pick<RosterEvent, "step"> & Partial<Pick<RosterEvent, "teacherId" | "file">>;

export async function getSchool(context: Context, { windowId, schoolId }: SchoolAddress): Promise<SchoolRow> {
  const window = await getWindow(context, windowId);
  const entries = window.schools.filter((school) => school.schoolId === schoolId);
  return (
    (await loadSchoolRows(context.store.db, window, entries)).at(0) ?? context.scope.throwNotFound("school")
  );
}

/** Calls `validateStep` on the school's current state under the lock, then stores and logs the step it returns. */
async function recordStep(
  context: Context,
  address: SchoolAddress,
  validateStep: (school: SchoolRow) => StepFields | Promise<StepFields>,
): Promise<SchoolRow> {
  const { store, viewer } = context;
  const { window, ...entry } = await getSchool(context, address);
  await withAdvisoryLock(store, async (tx) => {
    await requireOpenWindow(tx, window);
    const [school] = await loadSchoolRows(tx, window, [entry]);
    const fields = { ...(await validateStep(school)), schoolId: entry.schoolId };
    await getAuditLog(store).append(tx, viewer, await addRosterEvent(tx, viewer, window, fields));
  });
  return getSchool(context, address);
}

function requireUnapproved(school: SchoolRow): void {
  if (findApproval(school))
    throw new ChalklineError(
      "CONFLICT",
      "This school's rosters are already approved. Its principal can still edit them.",
    );
}

/** A teacher edits their own links until approval. An approver edits any link, which revokes the approval. */
export function updateLinks(
  context: Context,
  address: SchoolAddress,
  edits: readonly LinkEdit[],
): Promise<SchoolRow> {
  const { store, scope } = context;
  if (edits.length === 0 || edits.length > LIMITS.corrections)
    throw new ChalklineError("INVALID_INPUT", `Give from 1 to ${LIMITS.corrections} links.`);
  return recordStep(context, address, async (school) => {
    const isApprover = scope.rowPolicy.coversSchool(school.schoolId);
    if (!isApprover) requireUnapproved(school);
    const records = await loadRecords(store.columns, school);
    for (const edit of edits) {
      const { studentId, subject, teacherId, share } = edit;
      if (!(share >= 0 && share <= 1))
        throw new ChalklineError("INVALID_INPUT", `A share must be from 0 to 1, not ${share}.`);
      // `teacherIds` holds only the teachers in the viewer's scope.
      if (!school.teacherIds.includes(teacherId))
        throw new ChalklineError(
          "INVALID_INPUT",
          `Teacher ${teacherId} has no roster here that you may edit.`,
        );
      if (!records.has(formatRecordKey(edit))) {
        throw new ChalklineError(
          "INVALID_INPUT",
          `Student ${studentId} has no ${subject} score at this school in ${school.window.year}.`,
        );
      }
    }
    const file = await writeEncryptedJson(store.columns, school.window.keyId, { edits } satisfies EditsFile);
    return isApprover
      ? { step: "resolved", file }
      : { step: "edited", teacherId: scope.rowPolicy.ownTeacherId, file };
  });
}

export function submitRoster(context: Context, address: SchoolAddress): Promise<SchoolRow> {
  return recordStep(context, address, (school) => {
    requireUnapproved(school);
    return { step: "submitted", teacherId: context.scope.rowPolicy.ownTeacherId };
  });
}

export function approveRoster(
  context: Context,
  address: SchoolAddress,
  {
    allowUnclaimed,
    allowUnsubmitted,
  }: { readonly allowUnclaimed: boolean; readonly allowUnsubmitted: boolean },
): Promise<SchoolRow> {
  return recordStep(context, address, async (school) => {
    requireUnapproved(school);
    const statuses = [...(await loadRecords(context.store.columns, school)).values()].map(classifyRecord);
    const countStatus = (expected: string): number => statuses.filter((status) => status === expected).length;
    const unsubmittedCount = school.teacherIds.filter((id) => !findSubmission(school, id)).length;
    const problems = [
      { count: countStatus("over-claimed"), label: "Over-claimed students", remedy: "reduce their shares" },
      {
        count: allowUnclaimed ? 0 : countStatus("unclaimed"),
        label: "Unclaimed students",
        remedy: "assign them, or allow unclaimed students",
      },
      {
        count: allowUnsubmitted ? 0 : unsubmittedCount,
        label: "Teachers who have not submitted",
        remedy: "wait for them, or allow unsubmitted rosters",
      },
    ].flatMap(({ count, label, remedy }) => (count > 0 ? `${label}: ${count} (${remedy}).` : []));
    if (problems.length > 0)
      throw new ChalklineError("CONFLICT", `Nothing was approved. ${problems.join(" ")}`);
    return { step: "approved" };
  });
}
