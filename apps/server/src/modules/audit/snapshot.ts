import { HEAD_ID } from "../../core/audit/head.ts";
import type {
  AuditHead,
  Correction,
  CorrectionDecision,
  Dataset,
  PublicationEvent,
  Release,
  ReleaseEvent,
  ReleaseResult,
  RetentionEvent,
  ReviewNote,
  RosterEvent,
  RosterWindow,
  Run,
  Unit,
  User,
} from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { computeDistrictDigest } from "../datasets/index.ts";

/** The log's head and the records whose digests it holds, read in one repeatable-read transaction. */
export interface Snapshot {
  readonly head: AuditHead | null;
  readonly indexes: Record<"_min" | "_max", { readonly index: number | null }>;
  readonly datasets: readonly Dataset[];
  readonly runs: readonly Run[];
  /** Results are large and never change, so they are read later, one at a time. */
  readonly results: readonly { readonly runId: string }[];
  readonly publications: readonly PublicationEvent[];
  readonly releases: readonly Release[];
  readonly releaseResults: readonly ReleaseResult[];
  readonly releaseEvents: readonly ReleaseEvent[];
  readonly notes: readonly ReviewNote[];
  readonly corrections: readonly Correction[];
  readonly decisions: readonly CorrectionDecision[];
  readonly rosterWindows: readonly RosterWindow[];
  readonly rosterEvents: readonly RosterEvent[];
  readonly retention: readonly RetentionEvent[];
  readonly users: readonly User[];
  readonly units: readonly Unit[];
  readonly districtDigest: string;
}

export function takeSnapshot(store: Store): Promise<Snapshot> {
  return store.db.$transaction(
    async (tx) => ({
      head: await tx.auditHead.findUnique({ where: { id: HEAD_ID } }),
      indexes: await tx.auditEntry.aggregate({ _min: { index: true }, _max: { index: true } }),
      datasets: await tx.dataset.findMany({ orderBy: { createdAt: "asc" } }),
      runs: await tx.run.findMany({ orderBy: { createdAt: "asc" } }),
      results: await tx.runResult.findMany({ select: { runId: true } }),
      publications: await tx.publicationEvent.findMany(),
      releases: await tx.release.findMany(),
      releaseResults: await tx.releaseResult.findMany(),
      releaseEvents: await tx.releaseEvent.findMany(),
      notes: await tx.reviewNote.findMany(),
      corrections: await tx.correction.findMany(),
      decisions: await tx.correctionDecision.findMany(),
      rosterWindows: await tx.rosterWindow.findMany(),
      rosterEvents: await tx.rosterEvent.findMany(),
      retention: await tx.retentionEvent.findMany(),
      users: await tx.user.findMany(),
      units: await tx.unit.findMany(),
      districtDigest: await computeDistrictDigest(tx),
    }),
    { isolationLevel: "RepeatableRead" },
  );
}
