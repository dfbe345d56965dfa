import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import {
  ChalklineError,
  parseSettings,
  parseUnitKind,
  UNIT_KIND_DEFINITIONS,
} from "@chalkline/estimation/internal";
import {
  type Correction as RowCorrection,
  correctionSchema,
  normaliseSubjectList,
} from "@chalkline/intake/internal";
import type { Context } from "../../core/access/context.ts";
import { formatEstimateId } from "../../core/access/estimate-id.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import type { Correction, Dataset, Estimate, Transaction } from "../../platform/database/prisma.ts";
import { validateUserText } from "../../platform/graphql/user-text.ts";
import { withAdvisoryLock } from "../../platform/store/advisory-lock.ts";
import type { Store } from "../../platform/store/store.ts";
import { runWithConcurrencyLimit } from "../../platform/subprocess/concurrency-limit.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { loadVerifiedDataset, requireStudentRows } from "../datasets/index.ts";
import { deriveEstimate, loadRunDataset } from "../explanations/index.ts";
import { fetchRelease, getAppealsDeadline, isOpenToAppeals } from "../releases/index.ts";
import type { CheckTask } from "./check-change.worker.ts";
import { type CorrectionRequest, readRequest, writeDetails } from "./details.ts";
import { findTarget } from "./target.ts";

const MAX_PENDING = 1000;

/**
 * Throws unless the student is one whom the viewer sees in the estimate. A student who is missing from it
 * cannot be, so the schools are returned at which they must have been tested. Null sets no such condition.
 */
async function requireChangeInEstimate(
  context: Context,
  estimate: Estimate,
  change: RowCorrection,
): Promise<string[] | null> {
  const { kind, studentId, teacherId, toTeacherId } = change;
  const { rowPolicy } = context.scope;
  const isLink =
    kind !== "score" && UNIT_KIND_DEFINITIONS[parseUnitKind(estimate.unitKind)].linkSource === "roster";
  if (isLink && ![teacherId, toTeacherId].includes(estimate.unitId))
    throw new ChalklineError("INVALID_INPUT", "The link must be to or from the estimate's teacher.");
  const { counted, leftOut } = await deriveEstimate(context, estimate);
  const rows = [...counted, ...leftOut].filter(({ schoolId }) => rowPolicy.isSchoolVisible(schoolId));
  if (rows.some((row) => row.studentId === studentId)) return null;
  if (isLink && (kind === "add-link" || toTeacherId === estimate.unitId))
    return [...new Set([...estimate.schoolIds, ...rows.flatMap(({ schoolId }) => schoolId ?? [])])];
  // The error is the same for a student who is out of scope and one who does not exist.
  throw new ChalklineError("INVALID_INPUT", "That student is not one of yours in this estimate.");
}

/** An admin can still file a request after the window has closed. */
async function requireOpenWindow({ store, scope }: Context, releaseId: string | null): Promise<void> {
  if (releaseId === null || !scope.rowPolicy.isRestricted) return;
  const release = await fetchRelease(store.db, releaseId);
  if (isOpenToAppeals(release)) return;
  const closedAt = getAppealsDeadline(release)?.toUTCString();
  throw new ChalklineError("CONFLICT", `The appeals window of "${release.name}" closed on ${closedAt}.`);
}

async function rejectDuplicate(
  store: Store,
  tx: Transaction,
  { familyId }: Dataset,
  change: RowCorrection,
): Promise<void> {
  const versions = await tx.dataset.findMany({ where: { familyId }, select: { id: true } });
  const where = { datasetId: { in: versions.map(({ id }) => id) }, decision: null };
  for (const pending of await tx.correction.findMany({ where })) {
    if (isDeepStrictEqual((await readRequest({ columns: store.columns, db: tx }, pending))?.change, change))
      throw new ChalklineError(
        "CONFLICT",
        "The same correction has already been requested, and awaits a decision.",
      );
  }
}

/** Records a complaint about a row behind an estimate. No data changes until an admin accepts it. */
export async function requestCorrection(
  context: Context,
  estimate: Estimate,
  input: { readonly change: unknown; readonly reason: string },
): Promise<Correction> {
  const { store, viewer } = context;
  const { runId } = estimate;
  const dataset = await loadRunDataset(context, runId);
  const parsed = parseSettings(correctionSchema, input.change);
  const change = { ...parsed, subject: normaliseSubjectList(parsed.subject, dataset.subjects) };
  const details: CorrectionRequest = { change, reason: validateUserText(input.reason, "The reason") };
  await requireStudentRows(store.db, dataset.id);
  const target = await findTarget(store.db, runId);
  await requireOpenWindow(context, target.releaseId);
  const schoolIds = await requireChangeInEstimate(context, estimate, change);
  if (
    (await store.db.correction.count({ where: { requesterId: viewer.id, decision: null } })) >= MAX_PENDING
  ) {
    throw new ChalklineError(
      "LIMIT_EXCEEDED",
      `One person can have at most ${MAX_PENDING} corrections pending.`,
    );
  }
  const task = {
    directory: store.directory,
    dataset: await loadVerifiedDataset(store, target.datasetId),
    change,
    schoolIds,
  };
  await runWithConcurrencyLimit(() =>
    runInSubprocess<CheckTask, null>(new URL("./check-change.worker.js", import.meta.url), task),
  );

  const request = await writeDetails(store, dataset.id, details);
  return withAdvisoryLock(store, async (tx) => {
    await requireStudentRows(tx, dataset.id);
    await rejectDuplicate(store, tx, dataset, change);
    const correction = await tx.correction.create({
      data: {
        id: randomUUID(),
        runId,
        datasetId: dataset.id,
        estimateId: formatEstimateId(estimate),
        requesterId: viewer.id,
        author: viewer.email,
        time: new Date(),
        request,
      },
    });
    await getAuditLog(store).append(tx, viewer, {
      action: "correction.requested",
      correctionId: correction.id,
      runId,
      recordDigest: computeRecordDigest(correction),
    });
    return correction;
  });
}
