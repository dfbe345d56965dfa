import { randomUUID } from "node:crypto";
import { ChalklineError } from "@chalkline/estimation/internal";
import { describeVariant, getPublicationSlot } from "../../core/access/published-runs.ts";
import type { JobDefinition } from "../../core/api/job-definition.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import { parseInput, shortText } from "../../core/identity/users.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { Dataset, Release, Transaction } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { loadVerifiedDataset, requireStudentRows } from "../datasets/index.ts";
import { buildRunDraft, deleteStagedRuns, type RunDraft } from "../runs/index.ts";
import { type BatchOutcome, RunBatch, saveComputedRuns } from "./batch.ts";
import { parsePlan, type ReleasePlan } from "./plan.ts";
import { fetchRelease, type ReleaseEntry } from "./record.ts";

function buildEntry(outcome: BatchOutcome): ReleaseEntry {
  const { run } = outcome;
  const description = { model: run.name, subject: run.subject, variant: describeVariant(run) };
  return "reason" in outcome
    ? { ...description, runId: null, reason: outcome.reason, checks: [], rowsDigest: null }
    : {
        ...description,
        runId: run.id,
        reason: null,
        checks: outcome.checks,
        rowsDigest: outcome.rowsDigest,
      };
}

function requireDistinctSlots(runs: readonly RunDraft[]): void {
  for (const [run, duplicate] of Map.groupBy(runs, (one) => getPublicationSlot(one, "")).values()) {
    if (duplicate as RunDraft | undefined)
      throw new ChalklineError("INVALID_SETTINGS", `The plan has ${run.name} in ${run.subject} twice.`);
  }
}

/** Stores the results of all of a release's runs in one transaction, so that an interrupted job leaves none. */
export const releaseJob: JobDefinition<Pick<Release, "id">> = {
  kind: "release",

  async perform(job) {
    const { store, input, requester } = job;
    const { id: releaseId, datasetId, plan } = await fetchRelease(store.db, input.id);
    const dataset = await loadVerifiedDataset(store, datasetId);
    using batch = new RunBatch(store, dataset, job);
    const plannedRuns = await batch.expandPlan(parsePlan(JSON.parse(plan)));
    const runs = plannedRuns.map((planned) =>
      buildRunDraft({ kind: "model", datasetId, subjects: dataset.subjects, ...planned }),
    );
    requireDistinctSlots(runs);
    const outcomes = await batch.computeRuns(runs);
    const entries = outcomes.map(buildEntry);
    const computedRuns = outcomes.filter((outcome) => "staged" in outcome);
    if (computedRuns.length === 0) {
      const reasons = new Set(entries.map(({ reason }) => reason));
      throw new ChalklineError(
        "INSUFFICIENT_DATA",
        ["Nothing in the plan can be rated.", ...reasons].join(" "),
      );
    }
    return async (tx) => {
      await saveComputedRuns(tx, job, computedRuns);
      const runIds = computedRuns.map(({ run }) => run.id);
      const result = await tx.releaseResult.create({
        data: { releaseId, runIds, entries: JSON.stringify(entries), createdAt: new Date() },
      });
      const recordDigest = computeRecordDigest(result);
      await getAuditLog(store).append(tx, requester, { action: "release.prepared", releaseId, recordDigest });
      return { releaseId };
    };
  },

  async onFailure(tx, { store, jobId, input, requester, state }) {
    await deleteStagedRuns(tx, jobId);
    if (state === "failed")
      await getAuditLog(store).append(tx, requester, { action: "release.failed", releaseId: input.id });
  },
};

/** The plan of the latest release on any version of the dataset that finished and was not withdrawn. */
export async function loadSavedPlan(db: Transaction, { familyId }: Dataset): Promise<ReleasePlan> {
  const versions = await db.dataset.findMany({ where: { familyId }, select: { id: true } });
  const latest = await db.release.findFirst({
    where: {
      datasetId: { in: versions.map(({ id }) => id) },
      result: { isNot: null },
      events: { none: { change: "withdrawn" } },
    },
    orderBy: { createdAt: "desc" },
  });
  return parsePlan(JSON.parse(latest?.plan ?? "{}"));
}

/** Records a release and queues its job. Without `plan` it takes the saved one; `{}` is the default plan. */
export async function createRelease(
  store: Store,
  actor: Viewer,
  dataset: Dataset,
  request: { readonly name: string; readonly plan?: unknown },
): Promise<Release> {
  const name = parseInput(shortText, request.name).toWellFormed();
  const plan = request.plan == null ? await loadSavedPlan(store.db, dataset) : parsePlan(request.plan);
  return store.transaction(async (tx) => {
    await requireStudentRows(tx, dataset.id);
    const id = randomUUID();
    const release = await tx.release.create({
      data: {
        id,
        name,
        datasetId: dataset.id,
        plan: JSON.stringify(plan),
        jobId: await store.jobs.enqueue(tx, releaseJob, { id }, actor),
        author: actor.email,
        createdAt: new Date(),
      },
    });
    await getAuditLog(store).append(tx, actor, {
      action: "release.created",
      releaseId: id,
      datasetId: dataset.id,
      recordDigest: computeRecordDigest(release),
    });
    return release;
  });
}
