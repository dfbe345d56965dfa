import { randomUUID } from "node:crypto";
import { ChalklineError, ENGINE_VERSION, findStudy, parseSettings } from "@chalkline/estimation/internal";
import { normaliseSubjectList } from "@chalkline/intake/internal";
import { type AuditEvent, computeJsonDigest } from "@chalkline/ledger/internal";
import { getAuditLog } from "../../core/audit/log.ts";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { Run, Transaction } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import type { RunDraft } from "./compute.ts";
import { requireStudentRows } from "../datasets/index.ts";
import { findRegistryEntry } from "./registry.ts";
import { runJob } from "./run-job.ts";
import { containsAlias } from "./study-aliases.ts";
import { listStudySources } from "./study-sources.ts";

const MAX_SOURCE_RUNS = 20;

export interface RunRequest extends Pick<Run, "kind" | "name" | "datasetId"> {
  readonly settings: unknown;
  readonly sourceRunIds?: string[];
  /** The dataset's subjects. A requested subject that is one of them keeps its spelling. */
  readonly subjects?: readonly string[];
}

/** The request's settings, with every default filled in. */
export function parseRunSettings(request: RunRequest): Record<string, unknown> {
  const settings = parseSettings(findRegistryEntry(request).settings, request.settings ?? {});
  // As intake spells it, so that `ELA` finds the reading scores and supersedes the last reading run.
  if (typeof settings.subject === "string")
    settings.subject = normaliseSubjectList(settings.subject, request.subjects);
  return settings;
}

/** Validates `request`, and gives the run an id and its settings in full. Nothing is stored. */
export function buildRunDraft(request: RunRequest): RunDraft {
  const { kind, name, datasetId, sourceRunIds = [] } = request;
  const settings = parseRunSettings(request);
  const settingsJson = JSON.stringify(settings);
  if (containsAlias(settingsJson)) {
    throw new ChalklineError("INVALID_SETTINGS", "Settings cannot hold the character ⟦.");
  }
  if (datasetId === null && (kind === "model" || findStudy(name).needsData)) {
    throw new ChalklineError("INVALID_INPUT", `${name} needs a dataset.`);
  }
  if (sourceRunIds.length > MAX_SOURCE_RUNS) {
    throw new ChalklineError("LIMIT_EXCEEDED", `A study can read at most ${MAX_SOURCE_RUNS} runs.`);
  }
  const subject = typeof settings.subject === "string" ? settings.subject : null;
  return { id: randomUUID(), kind, name, datasetId, sourceRunIds, subject, settings: settingsJson };
}

/** Stores the run's record. The caller appends `event`, since the log is written last in a transaction. */
export async function insertRun(
  tx: Transaction,
  draft: RunDraft,
  jobId: string,
  actor: Viewer,
): Promise<{ run: Run; event: AuditEvent }> {
  const { id, kind, name, datasetId } = draft;
  const run = await tx.run.create({
    data: { ...draft, engineVersion: ENGINE_VERSION, jobId, createdById: actor.id },
  });
  const digests = {
    settingsDigest: computeJsonDigest(JSON.parse(run.settings)),
    recordDigest: computeRecordDigest(run),
  };
  const event: AuditEvent =
    kind === "model" && datasetId !== null
      ? { action: "run.started", runId: id, datasetId, model: name, ...digests }
      : { action: "study.started", studyId: id, datasetId, study: name, ...digests };
  return { run, event };
}

/** Records the run with its settings in full, queues it and logs it, all or nothing. */
export async function startRun(
  tx: Transaction,
  store: Store,
  actor: Viewer,
  request: RunRequest,
): Promise<Run> {
  const { datasetId: id } = request;
  const dataset =
    id === null ? null : await tx.dataset.findUnique({ where: { id }, select: { subjects: true } });
  const draft = buildRunDraft({ ...request, subjects: dataset?.subjects });
  if (draft.datasetId !== null) await requireStudentRows(tx, draft.datasetId);
  await listStudySources(tx, draft);
  const jobId = await store.jobs.enqueue(tx, runJob, { id: draft.id, kind: draft.kind }, actor);
  const { run, event } = await insertRun(tx, draft, jobId, actor);
  await getAuditLog(store).append(tx, actor, event);
  return run;
}
