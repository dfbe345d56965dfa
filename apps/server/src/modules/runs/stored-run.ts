import { createHash } from "node:crypto";
import { ChalklineError } from "@chalkline/estimation/internal";
import { buildSubjectTag } from "@chalkline/ledger/internal";
import pg from "pg";
import { computePageSize, readEstimatePages } from "../../core/access/estimate-pages.ts";
import { loadVerifiedEntries } from "../../core/audit/verified-entries.ts";
import { copyQueryOut } from "../../platform/database/copy.ts";
import type { Run, RunResult } from "../../platform/database/prisma.ts";
import { createQueryWaiter } from "../../platform/scheduling/user-scheduler.ts";
import type { Store } from "../../platform/store/store.ts";
import {
  checkOutcome,
  checkRequest,
  type FinishedEvent,
  type IntegrityCheckInput,
  type StoredRows,
} from "./integrity.ts";
import { ESTIMATE_TYPES, SCHOOL_GROWTH_TYPES } from "./model-rows.ts";

/** A finished run whose records match their entries in the signed log. */
export interface VerifiedRun {
  readonly run: Run;
  readonly outcome: RunResult;
  readonly finished: FinishedEvent;
}

export async function readStoredRows(store: Store, runId: string): Promise<StoredRows> {
  return {
    estimatePages: await readEstimatePages(store, runId),
    growth: await store.db.schoolGrowth.findMany({ where: { runId } }),
  };
}

/** The SHA-256 of a model run's stored rows in binary `COPY` format: that of its `FinishedRun.tables`, if unchanged. */
export async function computeStoredRowsDigest(store: Store, runId: string): Promise<string> {
  const hash = createHash("sha256");
  const waitForQueries = createQueryWaiter(store);
  const hashRows = async (table: string, types: object, clauses: string): Promise<number> => {
    const columns = Object.keys(types).map(pg.escapeIdentifier).join();
    const query = `SELECT ${columns} FROM "${table}" WHERE "runId" = ${pg.escapeLiteral(runId)} ${clauses}`;
    await waitForQueries();
    let rowCount = 0;
    await store.transaction(async (tx) => {
      // The primary key has the estimates in order.
      await tx.$executeRaw`SET LOCAL enable_sort = off`;
      await copyQueryOut(tx, query, (row) => {
        hash.update(row);
        rowCount++;
      });
    });
    return rowCount;
  };
  const pageSize = computePageSize(Object.keys(ESTIMATE_TYPES).length);
  const hashRange = (start: number | null, end: number | null): Promise<number> => {
    const bounds = [
      start === null ? "" : `AND position >= ${start}`,
      end === null ? "" : `AND position < ${end}`,
    ];
    return hashRows("Estimate", ESTIMATE_TYPES, `${bounds.join(" ")} ORDER BY position`);
  };
  // The first and last ranges are open, so they include a row whose position was altered.
  let end = pageSize;
  for (let start = null; (await hashRange(start, end)) === pageSize; end += pageSize) start = end;
  await hashRange(end, null);
  await hashRows("SchoolGrowth", SCHOOL_GROWTH_TYPES, 'ORDER BY "schoolId" COLLATE "C"');
  return hash.digest("hex");
}

export async function loadVerifiedRun(store: Store, runId: string): Promise<VerifiedRun> {
  const { result: outcome, ...run } = await store.db.run.findUniqueOrThrow({
    where: { id: runId },
    include: { result: true },
  });
  if (!outcome) throw new ChalklineError("CONFLICT", `Run ${runId} has not finished.`);
  const actions = [
    "run.started",
    "run.finished",
    "study.started",
    "study.finished",
    "study.redacted",
  ] as const;
  const tag = buildSubjectTag(run.kind === "model" ? "run" : "study", runId);
  const events = (await loadVerifiedEntries(store, actions, tag)).map(({ event }) => event);
  checkRequest(run, events);
  return { run, outcome, finished: checkOutcome(outcome, events) };
}

export async function loadVerifiedModelRun(
  store: Store,
  runId: string,
): Promise<VerifiedRun & Pick<IntegrityCheckInput, "finished">> {
  const { finished, ...stored } = await loadVerifiedRun(store, runId);
  if (finished.action === "run.finished") return { ...stored, finished };
  throw new ChalklineError("INVALID_INPUT", `Run ${runId} is a study, and this needs a model's estimates.`);
}
