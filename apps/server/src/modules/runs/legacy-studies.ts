import { getFieldKind } from "@chalkline/intake/internal";
import { buildSubjectTag, type EventOf } from "@chalkline/ledger/internal";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import { createResultCache } from "../../platform/cache/result-cache.ts";
import type { Dataset, Run, Transaction } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import type { IdColumnsTask } from "./id-columns.worker.ts";
import { hasModes, isLegacyStudy, listNamedColumns, removePersonalRows } from "./study-personal-rows.ts";

/** A finished study of 0.1.0 whose stored result may describe single people. */
export interface LegacyStudy {
  readonly runId: string;
  readonly idColumns: readonly string[];
}

const getOrComputeIdColumns = createResultCache<string[]>(100);

/** The identifying columns that a study names. With the rows gone, every kept column counts as one. */
export async function findIdColumns(store: Store, run: Run, dataset: Dataset): Promise<string[]> {
  const names = listNamedColumns(run).filter((name) => getFieldKind(name.replace(/^teacher_/, "")) === "any");
  if (names.length === 0) return names;
  if (!(await store.columns.hasKey(dataset.keyId))) return names;
  return getOrComputeIdColumns(store, run.id, () =>
    runInSubprocess<IdColumnsTask, string[]>(new URL("./id-columns.worker.js", import.meta.url), {
      directory: store.directory,
      dataset,
      names,
    }),
  );
}

export async function listLegacyStudies(store: Store, dataset: Dataset): Promise<LegacyStudy[]> {
  const runs = await store.db.run.findMany({
    where: { datasetId: dataset.id, kind: "study", result: { isNot: null } },
  });
  const studies: LegacyStudy[] = [];
  for (const run of runs.filter(isLegacyStudy)) {
    const idColumns = await findIdColumns(store, run, dataset);
    if (idColumns.length > 0 || hasModes(run)) studies.push({ runId: run.id, idColumns });
  }
  return studies;
}

/** Rewrites the stored result without its personal rows, once. The caller appends the returned events. */
export async function redactLegacyStudy(
  tx: Transaction,
  { runId, idColumns }: LegacyStudy,
): Promise<EventOf<"study.redacted">[]> {
  if (await isRedacted(tx, runId)) return [];
  const previous = await tx.runResult.findUniqueOrThrow({ where: { runId } });
  const result = JSON.stringify(removePersonalRows(JSON.parse(previous.result), idColumns));
  await tx.$executeRaw`ALTER TABLE "RunResult" DISABLE TRIGGER append_only`;
  const redacted = await tx.runResult.update({ where: { runId }, data: { result } });
  await tx.$executeRaw`ALTER TABLE "RunResult" ENABLE TRIGGER append_only`;
  const [previousDigest, recordDigest] = [previous, redacted].map(computeRecordDigest);
  return [{ action: "study.redacted", studyId: runId, previousDigest, recordDigest }];
}

export async function isRedacted(db: Transaction, runId: string): Promise<boolean> {
  const where = { action: "study.redacted", about: { has: buildSubjectTag("study", runId) } };
  return (await db.auditEntry.count({ where })) > 0;
}
