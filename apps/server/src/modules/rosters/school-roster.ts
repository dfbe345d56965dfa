import { sumBy } from "@chalkline/estimation/internal";
import { ROUNDING_TOLERANCE } from "@chalkline/intake/internal";
import type { RosterEvent, Transaction } from "../../platform/database/prisma.ts";
import type { ColumnFiles } from "../../platform/files/column-files.ts";
import { readEncryptedJson } from "../../platform/files/encrypted-json.ts";
import type { EditsFile, ImportedRecord, LinkEdit, SchoolEntry, SchoolFile } from "./files.ts";
import type { WindowRow } from "./window.ts";

export const CLAIM_STATUSES = ["claimed", "over-claimed", "unclaimed"] as const;

export interface Link {
  readonly teacherId: string;
  readonly classId: string | null;
  readonly importedShare: number;
  /** 0 for a removed link. */
  share: number;
  lastEdit: RosterEvent | null;
}

export interface StudentRecord extends Omit<ImportedRecord, "links"> {
  readonly links: Link[];
}

/** A school of a window, with its events in order. */
export interface SchoolRow extends SchoolEntry {
  readonly window: WindowRow;
  readonly events: readonly RosterEvent[];
}

export async function loadSchoolRows(
  db: Transaction,
  window: WindowRow,
  schools: readonly SchoolEntry[],
): Promise<SchoolRow[]> {
  const events = await db.rosterEvent.findMany({
    where: { windowId: window.id, schoolId: { in: schools.map(({ schoolId }) => schoolId) } },
    orderBy: { position: "asc" },
  });
  const eventsBySchool = Map.groupBy(events, ({ schoolId }) => schoolId);
  return schools.map((school) => ({ ...school, window, events: eventsBySchool.get(school.schoolId) ?? [] }));
}

/** The approval in force. Only a `resolved` event can follow an approval and revoke it. */
export function findApproval({ events }: SchoolRow): RosterEvent | null {
  const event = events.findLast(({ step }) => step === "approved" || step === "resolved");
  return event?.step === "approved" ? event : null;
}

/** The submission in force. The teacher's own later edit revokes it. */
export function findSubmission({ events }: SchoolRow, teacherId: string): RosterEvent | null {
  const event = events.findLast((candidate) => candidate.teacherId === teacherId);
  return event?.step === "submitted" ? event : null;
}

export function formatRecordKey({ studentId, subject }: Pick<LinkEdit, "studentId" | "subject">): string {
  return JSON.stringify([studentId, subject]);
}

/** The school's imported records with every edit applied in order, by `formatRecordKey`. */
export async function loadRecords(
  columns: ColumnFiles,
  { window: { keyId }, file, events }: SchoolRow,
): Promise<Map<string, StudentRecord>> {
  const imported = await readEncryptedJson<SchoolFile>(columns, keyId, file);
  const records = new Map<string, StudentRecord>();
  for (const record of imported.records) {
    const links = record.links.map((link) => ({ ...link, importedShare: link.share, lastEdit: null }));
    records.set(formatRecordKey(record), { ...record, links });
  }
  for (const event of events) {
    if (event.file === null || event.step === "named") continue;
    for (const edit of (await readEncryptedJson<EditsFile>(columns, keyId, event.file)).edits) {
      const { teacherId, share } = edit;
      const { links } = records.get(formatRecordKey(edit)) as StudentRecord;
      const link = links.find((candidate) => candidate.teacherId === teacherId);
      if (!link) links.push({ teacherId, classId: null, importedShare: 0, share, lastEdit: event });
      else if (link.share !== share) Object.assign(link, { share, lastEdit: event });
    }
  }
  return records;
}

export function sumShares({ links }: StudentRecord): number {
  return sumBy(links, ({ share }) => share);
}

export function classifyRecord(record: StudentRecord): (typeof CLAIM_STATUSES)[number] {
  const totalShare = sumShares(record);
  if (totalShare === 0) return "unclaimed";
  return totalShare > 1 + ROUNDING_TOLERANCE ? "over-claimed" : "claimed";
}
