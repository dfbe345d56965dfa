import { type AuditEvent, throwVerificationError } from "@chalkline/ledger/internal";
import type { Store } from "../../platform/store/store.ts";
import { verifyStoredRows } from "../replay/index.ts";
import { checkOutcome, checkRequest, getEventRunId, hasResultFile } from "../runs/index.ts";
import type { Snapshot } from "./snapshot.ts";
import { verifyFile } from "./verify-datasets.ts";

function groupEventsByRun(changes: readonly AuditEvent[]): Map<string, AuditEvent[]> {
  const events = new Map<string, AuditEvent[]>();
  for (const event of changes) {
    const runId = getEventRunId(event);
    if (runId !== undefined) events.set(runId, [...(events.get(runId) ?? []), event]);
  }
  return events;
}

/** Checks each run's and study's settings, result and estimates against the log. */
export async function verifyRuns(
  store: Store,
  snapshot: Snapshot,
  changes: readonly AuditEvent[],
): Promise<void> {
  const unmatched = groupEventsByRun(changes);
  const withResult = new Set(snapshot.results.map(({ runId }) => runId));
  for (const run of snapshot.runs) {
    const events = unmatched.get(run.id) ?? [];
    unmatched.delete(run.id);
    checkRequest(run, events);
    if (!withResult.has(run.id)) {
      if (events.some(({ action }) => action.endsWith(".finished")))
        throwVerificationError(`The result of run ${run.id} was deleted.`);
      continue;
    }
    const outcome = await store.db.runResult.findUniqueOrThrow({ where: { runId: run.id } });
    const finished = checkOutcome(outcome, events);
    const dataset = snapshot.datasets.find(({ id }) => id === run.datasetId);
    if (dataset && hasResultFile(run))
      await verifyFile(store, dataset, outcome.digest, `the result of study ${run.id}`);
    if (finished.action === "run.finished") await verifyStoredRows(store, { run, outcome, finished });
  }
  for (const runId of unmatched.keys())
    throwVerificationError(`Run ${runId} is in the log, but its record was deleted.`);

  const [orphanedRun] = await store.db.$queryRaw<{ runId: string }[]>`
    SELECT "runId" FROM (SELECT "runId"::text FROM "Estimate" e GROUP BY e."runId") stored
    WHERE "runId" NOT IN (SELECT "runId" FROM "RunResult" WHERE "unitKind" IS NOT NULL)
      AND "runId" NOT IN (SELECT "runId" FROM "StagedRun" EXCEPT SELECT "runId" FROM "RunResult") LIMIT 1`;
  if (orphanedRun)
    throwVerificationError(`Estimates were added under run ${orphanedRun.runId}, which produced none.`);
}
