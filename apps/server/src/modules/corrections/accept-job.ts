import { ChalklineError } from "@chalkline/estimation/internal";
import { type AuditEvent, buildSubjectTag } from "@chalkline/ledger/internal";
import type { JobDefinition } from "../../core/api/job-definition.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { Correction, CorrectionDecision, Transaction } from "../../platform/database/prisma.ts";
import { acquireAdvisoryLock } from "../../platform/store/advisory-lock.ts";
import type { Store } from "../../platform/store/store.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { loadRetention, loadVerifiedDataset, requireStudentRows, saveDataset } from "../datasets/index.ts";
import { sendNotice } from "../notices/index.ts";
import {
  addAmendment,
  checkSignOff,
  notifyAffectedUsers,
  type PublicationCheck,
  requirePassed,
} from "../publication/index.ts";
import { type ComputedRun, RunBatch, saveComputedRuns } from "../releases/index.ts";
import { buildRunDraft, deleteStagedRuns, readRunSettings, type StagingJob } from "../runs/index.ts";
import type { AcceptTask, PreparedAmendment } from "./accept.worker.ts";
import {
  type AmendmentScope,
  type CorrectionPlan,
  findCommonTarget,
  loadPendingCorrections,
  planCorrections,
} from "./plan.ts";
import { findLatestDatasetId } from "./target.ts";

interface Acceptance {
  /** The address of each one's reason, by the correction's id. */
  readonly reasons: readonly (readonly [id: string, address: string])[];
  readonly newDatasetId: string;
  /** Absent from a job that version 0.1.0 queued. */
  readonly scope?: AmendmentScope;
}

/** The second id names the version that carries the corrections into a later one. */
function listNewDatasetIds({ input, jobId }: { input: Acceptance; jobId: string }): [string, string] {
  return [input.newDatasetId, jobId];
}

function createConflictError(): ChalklineError {
  return new ChalklineError(
    "CONFLICT",
    "The dataset or what is published changed meanwhile. Preview and accept again.",
  );
}

export async function addDecision(
  tx: Transaction,
  actor: Viewer,
  { id: correctionId, runId }: Correction,
  decided: Omit<CorrectionDecision, "correctionId" | "author" | "time">,
): Promise<AuditEvent> {
  const row = await tx.correctionDecision.create({
    data: { ...decided, correctionId, author: actor.email, time: new Date() },
  });
  const action = row.accepted ? "correction.accepted" : "correction.declined";
  return { action, correctionId, runId, recordDigest: computeRecordDigest(row) };
}

export async function notifyRequesters(
  tx: Transaction,
  store: Store,
  actor: Viewer,
  decided: readonly Correction[],
): Promise<void> {
  await sendNotice(tx, store, actor, {
    recipients: { id: { in: decided.map(({ requesterId }) => requesterId) } },
    subject: "Your request for a correction was decided",
    text: "An administrator has decided on your request. Sign in to read the decision.",
    path: "/corrections",
  });
}

/** An amendment reaches schools at once, so it needs the sign-off that publication needs. */
async function requireSignOffs(
  store: Store,
  { corrections, target }: CorrectionPlan,
): Promise<PublicationCheck[]> {
  const checks: PublicationCheck[] = [];
  for (const { id } of target.isPublished ? corrections : []) {
    const signOff = await checkSignOff(store, "correction.signed-off", buildSubjectTag("correction", id));
    requirePassed(`The amendment for correction ${id}`, signOff);
    checks.push(...signOff);
  }
  return [...new Map(checks.map((check) => [check.detail, check])).values()];
}

async function recomputeRuns(
  job: StagingJob & { store: Store },
  plan: CorrectionPlan,
  { datasets: [{ record }], affectedRuns }: PreparedAmendment,
): Promise<ComputedRun[]> {
  const drafts = plan.runs
    .filter(({ id }) => affectedRuns.some(({ runId }) => runId === id))
    .map((run) =>
      buildRunDraft({
        kind: run.kind,
        name: run.name,
        datasetId: record.id,
        subjects: record.subjects,
        settings: readRunSettings(run),
      }),
    );
  using batch = new RunBatch(job.store, record, job);
  return (await batch.computeRuns(drafts)).map((outcome) => {
    const label = `The corrected run of ${outcome.run.name} in ${outcome.run.subject}`;
    if ("reason" in outcome)
      throw new ChalklineError("CONFLICT", `${label} cannot be rated. ${outcome.reason}`);
    requirePassed(label, outcome.checks);
    return outcome;
  });
}

/** Commits the new dataset versions, their runs, the amendment and the decisions together, or none of them. */
export const correctionJob: JobDefinition<Acceptance> = {
  kind: "correction",

  async perform(job) {
    const { store, requester, signal } = job;
    const { reasons, newDatasetId, scope = "own" } = job.input;
    const ids = reasons.map(([id]) => id);
    const plan = await planCorrections(store, ids, scope);
    const { base, target } = plan;
    const signOffs = await requireSignOffs(store, plan);
    const latestId = await findLatestDatasetId(store.db, base.id);
    const hasLater = latestId !== base.id && !(await loadRetention(store.db, latestId)).destroyed;
    const later = hasLater ? await loadVerifiedDataset(store, latestId) : null;
    const nextVersion = 1 + (await store.db.dataset.count({ where: { familyId: base.familyId } }));
    const { directory, keys } = store;
    const prepared = await runInSubprocess<AcceptTask, PreparedAmendment>(
      new URL("./accept.worker.js", import.meta.url),
      {
        ...plan,
        newDatasetIds: listNewDatasetIds(job),
        nextVersion,
        later,
        directory,
        pseudonymKey: keys.pseudonym,
      },
      { signal },
    );
    const computedRuns = await recomputeRuns(job, plan, prepared);

    return async (tx) => {
      await acquireAdvisoryLock(tx);
      const corrections = await loadPendingCorrections(tx, ids);
      if (JSON.stringify(await findCommonTarget(tx, corrections)) !== JSON.stringify(target))
        throw createConflictError();
      const datasetEvents: AuditEvent[] = [];
      for (const [index, { id, name, simulated }] of (later ? [base, later] : [base]).entries()) {
        await requireStudentRows(tx, id);
        const saved = await saveDataset(tx, prepared.datasets[index], {
          name,
          simulated,
          createdById: requester.id,
        });
        if (saved.dataset.version !== nextVersion + index) throw createConflictError();
        datasetEvents.push(saved.event);
      }
      await getAuditLog(store).append(tx, requester, ...datasetEvents);
      await saveComputedRuns(tx, job, computedRuns);

      const events: AuditEvent[] = [];
      const oldRunIds = prepared.affectedRuns.map(({ runId }) => runId);
      const newRunIds = computedRuns.map(({ run }) => run.id);
      for (const [index, correction] of corrections.entries()) {
        const decision = { accepted: true, reason: reasons[index][1], newDatasetId, oldRunIds, newRunIds };
        events.push(await addDecision(tx, requester, correction, decision));
      }
      for (const [index, { runId, unitKeys }] of target.isPublished ? prepared.affectedRuns.entries() : []) {
        const checks = [...computedRuns[index].checks, ...signOffs];
        const amendment = {
          runId: newRunIds[index],
          amendsRunId: runId,
          releaseId: target.releaseId,
          unitKeys,
          checks,
        };
        events.push(await addAmendment(tx, requester, amendment));
      }
      await getAuditLog(store).append(tx, requester, ...events);
      await notifyRequesters(tx, store, requester, corrections);
      const amendedRuns = prepared.affectedRuns.map(({ unitKeys }, index) => ({
        runId: newRunIds[index],
        unitKeys,
      }));
      if (target.isPublished)
        await notifyAffectedUsers(tx, { store, actor: requester }, "amended", amendedRuns);
      return { datasetId: newDatasetId };
    };
  },

  async onFailure(tx, job) {
    await deleteStagedRuns(tx, job.jobId);
    for (const id of listNewDatasetIds(job)) await job.store.columns.destroyKey(id);
  },
};
