import { ChalklineError } from "@chalkline/estimation/internal";
import type { AuditEvent } from "@chalkline/ledger/internal";
import type { Context } from "../../core/access/context.ts";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import { getOrLoadCached } from "../../platform/cache/query-cache.ts";
import type { RosterEvent, RosterWindow, Transaction } from "../../platform/database/prisma.ts";
import { loadRetention } from "../datasets/index.ts";
import type { SchoolEntry } from "./files.ts";

export const WINDOW_STATES = ["open", "closed", "destroyed"] as const;
export type WindowState = (typeof WINDOW_STATES)[number];

/** A window with its dataset's key id. */
export interface WindowRow extends Omit<RosterWindow, "schools"> {
  readonly keyId: string;
  readonly schools: readonly SchoolEntry[];
}

export function parseSchoolEntries({ schools }: RosterWindow): SchoolEntry[] {
  return JSON.parse(schools) as SchoolEntry[];
}

/** Loads a window with all of its schools, with no scope check. */
export async function fetchWindow(db: Transaction, id: string): Promise<WindowRow | null> {
  const row = await db.rosterWindow.findUnique({ where: { id } });
  if (!row) return null;
  const { keyId } = await db.dataset.findUniqueOrThrow({
    where: { id: row.datasetId },
    select: { keyId: true },
  });
  return { ...row, keyId, schools: parseSchoolEntries(row) };
}

/** The window with only the schools and teachers in the viewer's scope, or null if there are none. */
export async function findScopedWindow({ store, scope }: Context, id: string): Promise<WindowRow | null> {
  const { rowPolicy } = scope;
  const window = await getOrLoadCached(store, ["roster window", id], () => fetchWindow(store.db, id));
  const schools = (window?.schools ?? []).flatMap((school) => {
    if (rowPolicy.coversSchool(school.schoolId)) return school;
    const teacherIds = school.teacherIds.filter((teacherId) => teacherId === rowPolicy.ownTeacherId);
    return teacherIds.length > 0 ? { ...school, teacherIds } : [];
  });
  return window && schools.length > 0 ? { ...window, schools } : null;
}

export async function getWindow(context: Context, id: string): Promise<WindowRow> {
  return (await findScopedWindow(context, id)) ?? context.scope.throwNotFound("roster window");
}

export function findClosingEvent(db: Transaction, windowId: string): Promise<RosterEvent | null> {
  return db.rosterEvent.findFirst({ where: { windowId, step: "closed" } });
}

export async function loadWindowState(
  db: Transaction,
  { id, datasetId }: Pick<WindowRow, "id" | "datasetId">,
): Promise<WindowState> {
  if (await findClosingEvent(db, id)) return "closed";
  return (await loadRetention(db, datasetId)).destroyed ? "destroyed" : "open";
}

export async function requireOpenWindow(db: Transaction, window: WindowRow): Promise<void> {
  const state = await loadWindowState(db, window);
  if (state === "open") return;
  throw new ChalklineError(
    "CONFLICT",
    state === "closed"
      ? "This roster window is closed."
      : "This roster window's student rows were destroyed.",
  );
}

/** The approval in force for each approved school. A later `resolved` event revokes an approval. */
export async function loadApprovals(
  db: Transaction,
  windowId: string,
): Promise<Map<string | null, RosterEvent>> {
  const events = await db.rosterEvent.findMany({
    where: { windowId, step: { in: ["resolved", "approved"] } },
    orderBy: { position: "asc" },
  });
  const latestEvents = new Map(events.map((event) => [event.schoolId, event]));
  return new Map(latestEvents.entries().filter(([, { step }]) => step === "approved"));
}

type EventFields = Pick<RosterEvent, "step"> &
  Partial<Pick<RosterEvent, "schoolId" | "teacherId" | "datasetId" | "file">>;

/** Stores an event, and returns its audit event for the caller to append. `tx` must hold the advisory lock. */
export async function addRosterEvent(
  tx: Transaction,
  actor: Viewer,
  { id: windowId, datasetId }: WindowRow,
  fields: EventFields,
): Promise<AuditEvent> {
  const { _max } = await tx.rosterEvent.aggregate({ where: { windowId }, _max: { position: true } });
  const position = (_max.position ?? -1) + 1;
  const row = await tx.rosterEvent.create({
    data: { windowId, datasetId, position, author: actor.email, time: new Date(), ...fields },
  });
  return {
    action: `roster.${row.step}`,
    windowId,
    datasetId: row.datasetId,
    recordDigest: computeRecordDigest(row),
  };
}
