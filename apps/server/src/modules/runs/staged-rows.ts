// A job loads a run's rows in many short transactions, so that the embedded database serves requests between them.
// No query returns the rows of a run that has no `RunResult`, so they appear together when the job commits it.
import type { AuditEvent } from "@chalkline/ledger/internal";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import { copyRows } from "../../platform/database/copy.ts";
import type { Transaction } from "../../platform/database/prisma.ts";
import type { JobControl } from "../../platform/jobs/definition.ts";
import type { FinishedRun } from "./compute.ts";

export type StagingJob = JobControl & { readonly jobId: string };

/** A finished run whose rows are in the database. */
export type StagedRun = Omit<FinishedRun, "tables">;

/** Deletes the rows that an attempt of the job loaded. Call it before each attempt stages a run, and on failure. */
export async function deleteStagedRuns(tx: Transaction, jobId: string): Promise<void> {
  for (const { runId } of await tx.stagedRun.findMany({ where: { jobId } })) {
    const where = { runId };
    await tx.estimate.deleteMany({ where });
    await tx.schoolGrowth.deleteMany({ where });
    await tx.stagedRun.delete({ where });
  }
}

export async function stageRun(
  { jobId, commitStep }: StagingJob,
  { tables, result, event }: FinishedRun,
): Promise<StagedRun> {
  await commitStep((tx) => tx.stagedRun.create({ data: { runId: result.runId, jobId } }));
  for (const rows of tables)
    for (const batch of rows.batches) await commitStep((tx) => copyRows(tx, { ...rows, batches: [batch] }));
  return { result, event };
}

/** Stores the result of a staged run. The caller appends the event that it returns, as `WORKER`. */
export async function saveStagedRun(tx: Transaction, { result, event }: StagedRun): Promise<AuditEvent> {
  await tx.stagedRun.delete({ where: { runId: result.runId } });
  return { ...event, recordDigest: computeRecordDigest(await tx.runResult.create({ data: result })) };
}
