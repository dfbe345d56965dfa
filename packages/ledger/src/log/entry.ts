import { UNIT_KINDS, type UnitKind } from "@chalkline/estimation/internal";
import * as z from "zod";
import { type AuditEvent, auditEvent } from "./events.ts";

export const ENTRY_VERSION = 1;

/** One leaf of the log, which is hashed as canonical JSON. */
export const logEntry = z.strictObject({
  version: z.literal(ENTRY_VERSION),
  index: z.int().nonnegative(),
  time: z.iso.datetime(),
  /** Null for someone who was not signed in. */
  actor: z.strictObject({ id: z.string(), email: z.string(), role: z.string() }).nullable(),
  purpose: z.string(),
  event: auditEvent,
});

export type LogEntry = z.output<typeof logEntry>;

export type SubjectKind =
  | UnitKind
  | `students-of-${UnitKind}`
  | "run"
  | "whole-run"
  | "dataset"
  | "whole-dataset"
  | "study"
  | "user"
  | "release"
  | "correction";

export function buildSubjectTag(kind: SubjectKind, id: string): string {
  return `${kind}:${id}`;
}

/** Whom and what an event is about, as tags to search by. */
export function listSubjectTags(event: AuditEvent): string[] {
  const tags = new Set<string>();
  const addTags = (kind: SubjectKind, ids: readonly string[] = []): void => {
    for (const id of ids) tags.add(buildSubjectTag(kind, id));
  };
  if (event.action === "data.read") {
    for (const kind of UNIT_KINDS) addTags(kind, event[`${kind}s`]);
    addTags("run", event.runs);
    addTags("whole-run", event.wholeRuns);
    addTags("dataset", event.datasets);
    addTags("correction", event.corrections);
    addTags("whole-dataset", event.wholeDatasets);
    for (const { unitKind, unitId } of event.students ?? []) addTags(`students-of-${unitKind}`, [unitId]);
  }
  if (event.action === "run.bundled") {
    addTags("whole-run", [event.runId]);
    addTags("whole-dataset", [event.datasetId]);
  }
  if ("runId" in event) addTags("run", [event.runId]);
  if ("studyId" in event) addTags("study", [event.studyId]);
  if ("datasetId" in event && event.datasetId !== null) addTags("dataset", [event.datasetId]);
  if ("correctionId" in event) addTags("correction", [event.correctionId]);
  if ("releaseId" in event) addTags("release", [event.releaseId]);
  if ("userId" in event) addTags("user", [event.userId]);
  return [...tags];
}
