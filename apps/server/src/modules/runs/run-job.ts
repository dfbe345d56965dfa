import type { AuditEvent } from "@chalkline/ledger/internal";
import { WORKER } from "../../core/audit/actor.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import type { Run } from "../../platform/database/prisma.ts";
import type { JobDefinition } from "../../core/api/job-definition.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import type { FinishedRun, RunTask } from "./compute.ts";
import { deleteStagedRuns, saveStagedRun, stageRun } from "./staged-rows.ts";
import { loadStudySources } from "./study-sources.ts";

export function buildTerminationEvent(
  { id, kind }: Pick<Run, "id" | "kind">,
  state: "failed" | "cancelled",
): AuditEvent {
  return kind === "model" ? { action: `run.${state}`, runId: id } : { action: `study.${state}`, studyId: id };
}

export const runJob: JobDefinition<Pick<Run, "id" | "kind">> = {
  kind: "run",

  async perform(job) {
    const { store, jobId } = job;
    const { id } = job.input;
    await job.commitStep((tx) => deleteStagedRuns(tx, jobId));
    const { dataset, ...run } = await store.db.run.findUniqueOrThrow({
      where: { id },
      include: { dataset: { select: { id: true, keyId: true, panelDigest: true } } },
    });
    const sources = await loadStudySources(store, run);
    const task = { directory: store.directory, pseudonymKey: store.keys.pseudonym, run, dataset, sources };
    const finished = await runInSubprocess<RunTask, FinishedRun>(
      new URL("./run.worker.js", import.meta.url),
      task,
      job,
    );
    const staged = await stageRun(job, finished);
    return async (tx) => {
      await getAuditLog(store).append(tx, WORKER, await saveStagedRun(tx, staged));
      return { runId: id };
    };
  },

  async onFailure(tx, { store, jobId, input, requester, state }) {
    await deleteStagedRuns(tx, jobId);
    // Cancelling is logged by whoever does it, who may not be the requester.
    if (state === "failed")
      await getAuditLog(store).append(tx, requester, buildTerminationEvent(input, state));
  },
};
