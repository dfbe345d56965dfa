import { UNIT_KINDS } from "@chalkline/estimation/internal";
import * as z from "zod";

// No event has a field for a student's id or score. Free text, which might hold either, is logged as a digest.
const id = z.string().min(1);
const ids = z.array(id);
export const digestSchema = z.string().regex(/^[0-9a-f]{64}$/);

/** The students whose rows someone saw, described by whose students they were. */
const studentGroup = z.strictObject({
  datasetId: id,
  unitKind: z.enum(UNIT_KINDS),
  unitId: id,
  subjects: z.array(z.string()),
  years: z.array(z.int()),
  grade: z.int().nullable(),
  /** Null if the viewer saw the unit's students in every school. */
  schoolIds: ids.nullable(),
});

export type StudentGroup = z.output<typeof studentGroup>;

function defineEvent<const Action extends string, Shape extends z.ZodRawShape>(
  actions: readonly [Action, ...Action[]],
  shape: Shape,
): z.ZodObject<{ action: z.ZodLiteral<Action> } & Shape, z.core.$strict> {
  return z.strictObject({ action: z.literal(actions), ...shape });
}

// A `recordDigest` is that of the database row which the event added.
const started = { settingsDigest: digestSchema, recordDigest: digestSchema };
const fitted = { engineVersion: id, resultDigest: digestSchema, lineageDigest: digestSchema, ...started };

export const auditEvent = z.discriminatedUnion("action", [
  defineEvent(["data.read"], {
    fields: ids,
    teachers: ids.optional(),
    schools: ids.optional(),
    districts: ids.optional(),
    runs: ids.optional(),
    datasets: ids.optional(),
    /** Runs of which every estimate was handed over. */
    wholeRuns: ids.optional(),
    students: z.array(studentGroup).optional(),
    /** Datasets from which any student's rows may have been handed over. */
    wholeDatasets: ids.optional(),
    corrections: ids.optional(),
  }),
  defineEvent(["access.denied"], { attempted: ids }),

  defineEvent(["dataset.imported"], {
    datasetId: id,
    parentId: id.nullable(),
    panelDigest: digestSchema,
    recordDigest: digestSchema,
    sources: z.array(z.strictObject({ role: id, sha256: digestSchema })),
    /** Of the district of every school and teacher in the store. Absent in version 0.1.0. */
    districtDigests: z.strictObject({ before: digestSchema, after: digestSchema }).optional(),
  }),
  defineEvent(["directory.upgraded"], { districtDigest: digestSchema }),
  defineEvent(["import.failed", "import.cancelled", "job.cancelled"], { jobId: id }),
  defineEvent(["dataset.held", "dataset.released", "dataset.destroyed"], {
    datasetId: id,
    recordDigest: digestSchema,
  }),

  defineEvent(["run.started"], { runId: id, datasetId: id, model: id, ...started }),
  defineEvent(["run.finished"], {
    runId: id,
    datasetId: id,
    model: id,
    panelDigest: digestSchema,
    figuresDigest: digestSchema,
    audienceDigest: digestSchema,
    /** What is stored beside the result: names, units with no estimate, and growth by student group. */
    detailsDigest: digestSchema,
    ...fitted,
  }),
  defineEvent(["run.failed", "run.cancelled"], { runId: id }),
  defineEvent(["run.replayed"], {
    runId: id,
    engineVersion: id,
    resultDigest: digestSchema,
    matches: z.boolean(),
  }),
  defineEvent(["run.published", "run.superseded", "run.withdrawn"], {
    runId: id,
    recordDigest: digestSchema,
  }),
  defineEvent(["run.noted", "run.signed-off"], { runId: id, noteId: id, recordDigest: digestSchema }),
  defineEvent(["run.bundled"], {
    runId: id,
    datasetId: id,
    contentsDigest: digestSchema,
    inputsDigest: digestSchema,
    resultsDigest: digestSchema,
  }),

  defineEvent(["study.started"], { studyId: id, datasetId: id.nullable(), study: id, ...started }),
  defineEvent(["study.finished"], { studyId: id, datasetId: id.nullable(), study: id, ...fitted }),
  defineEvent(["study.failed", "study.cancelled"], { studyId: id }),
  /** Rows about single people were removed from the stored result, whose record had `previousDigest`. */
  defineEvent(["study.redacted"], { studyId: id, previousDigest: digestSchema, recordDigest: digestSchema }),
  defineEvent(["study.replayed"], {
    studyId: id,
    engineVersion: id,
    resultDigest: digestSchema,
    matches: z.boolean(),
  }),

  defineEvent(["correction.requested", "correction.accepted", "correction.declined"], {
    correctionId: id,
    runId: id,
    recordDigest: digestSchema,
  }),
  defineEvent(["correction.signed-off"], { correctionId: id }),
  defineEvent(["release.created"], { releaseId: id, datasetId: id, recordDigest: digestSchema }),
  defineEvent(
    [
      "release.prepared",
      "release.signed-off",
      "release.published",
      "release.rescheduled",
      "release.withdrawn",
    ],
    { releaseId: id, recordDigest: digestSchema },
  ),
  defineEvent(
    [
      "roster.opened",
      "roster.named",
      "roster.edited",
      "roster.submitted",
      "roster.resolved",
      "roster.approved",
      "roster.closed",
    ],
    { windowId: id, datasetId: id, recordDigest: digestSchema },
  ),
  defineEvent(["release.failed"], { releaseId: id }),
  defineEvent(["policy.changed"], { requireSignOff: z.boolean() }),
  defineEvent(["log.verified"], {
    entries: z.int(),
    intact: z.boolean(),
    /** The saved checkpoint that the log was compared with. */
    checkpoint: z.strictObject({ size: z.int(), rootHash: digestSchema }).optional(),
  }),

  defineEvent(["user.added", "user.updated", "user.removed"], {
    userId: id,
    email: id,
    role: id,
    schoolIds: ids,
    teacherId: id.nullable(),
    districtId: id.optional(),
  }),
  defineEvent(["notices.queued"], { batchId: id, recipients: z.int() }),
  defineEvent(["token.issued", "token.revoked", "invitation.created"], { userId: id, credentialId: id }),
  defineEvent(["session.started", "session.ended", "session.refused"], { method: id, cause: id.optional() }),
  defineEvent(["key.rotated", "store.backed-up", "store.restored"], {}),
]);

export type AuditEvent = z.output<typeof auditEvent>;
export type AuditAction = AuditEvent["action"];

/** The member of the union that has this action. */
export type EventOf<Action extends AuditAction, Event = AuditEvent> = Event extends { action: infer Actions }
  ? Action extends Actions
    ? Event
    : never
  : never;

export const AUDIT_ACTIONS: readonly AuditAction[] = auditEvent.options.flatMap(({ shape }) => [
  ...shape.action.values,
]);
