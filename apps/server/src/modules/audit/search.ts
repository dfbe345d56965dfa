import { ChalklineError, UNIT_KINDS, type UnitKind } from "@chalkline/estimation/internal";
import { AUDIT_ACTIONS, type LogEntry, buildSubjectTag } from "@chalkline/ledger/internal";
import { computePseudonym } from "../../core/access/pseudonyms.ts";
import { WORKER } from "../../core/audit/actor.ts";
import { OPERATOR } from "../../core/identity/viewer.ts";
import type { AuditEntry } from "../../platform/database/prisma.ts";
import { createPage, type Page, type PageArgs } from "../../platform/graphql/connection.ts";
import type { Store } from "../../platform/store/store.ts";
import { countEntries, type EntryCondition, loadLogSize, streamEntryBatches } from "./segments.ts";

export interface LogFilter {
  readonly action?: string | null;
  readonly actor?: string | null;
  readonly teacherId?: string | null;
  readonly schoolId?: string | null;
  readonly districtId?: string | null;
  readonly runId?: string | null;
  readonly datasetId?: string | null;
  readonly from?: Date | null;
  readonly to?: Date | null;
}

export type StoredLogEntry = LogEntry & Pick<AuditEntry, "body" | "about">;

export const buildSubjectCondition = (...tags: string[]): EntryCondition => ({ about: { hasSome: tags } });

export async function listUnitRunIds(store: Store, kind: UnitKind, id: string): Promise<string[]> {
  const where = { unitKey: computePseudonym(store.keys.pseudonym, kind, id) };
  return (await store.db.estimate.groupBy({ by: ["runId"], where })).map(({ runId }) => runId);
}

/** An export names no one, so it is about every unit that the run has. */
async function buildUnitCondition(store: Store, kind: UnitKind, id: string): Promise<EntryCondition> {
  const runIds = await listUnitRunIds(store, kind, id);
  return buildSubjectCondition(
    buildSubjectTag(kind, id),
    ...runIds.map((runId) => buildSubjectTag("whole-run", runId)),
  );
}

async function buildActorCondition(store: Store, emailOrId: string): Promise<EntryCondition> {
  const email = emailOrId.toLowerCase();
  const user = email === OPERATOR.email ? OPERATOR : await store.db.user.findUnique({ where: { email } });
  return { actorId: user?.id ?? emailOrId };
}

/** Throws for a value that names nothing, since an empty list would read as "nothing happened". */
export async function validateLogFilter(store: Store, filter: LogFilter): Promise<void> {
  const { db, keys } = store;
  const requireMatch = async (
    name: Exclude<keyof LogFilter, "from" | "to">,
    count: (value: string) => Promise<number> | number,
  ): Promise<void> => {
    const value = filter[name];
    if (value == null || (await count(value)) > 0) return;
    throw new ChalklineError("NOT_FOUND", `The filter's ${name} matches nothing in this store.`);
  };
  await requireMatch("action", (action) => AUDIT_ACTIONS.filter((known) => known === action).length);
  await requireMatch("actor", (actor) =>
    [OPERATOR.id, OPERATOR.email, WORKER?.id].includes(actor.toLowerCase())
      ? 1
      : db.user.count({ where: { OR: [{ id: actor }, { email: actor.toLowerCase() }] } }),
  );
  await requireMatch("runId", (id) => db.run.count({ where: { id } }));
  await requireMatch("datasetId", (id) => db.dataset.count({ where: { id } }));
  for (const kind of UNIT_KINDS) {
    await requireMatch(
      `${kind}Id`,
      async (id) =>
        (await db.unit.count({ where: { key: computePseudonym(keys.pseudonym, kind, id) } })) ||
        countEntries(store, [buildSubjectCondition(buildSubjectTag(kind, id))], await loadLogSize(store)),
    );
  }
}

export async function buildLogConditions(store: Store, filter: LogFilter): Promise<EntryCondition[]> {
  const { action, actor, teacherId, schoolId, districtId, runId, datasetId, from, to } = filter;
  return [
    action != null && { action },
    actor != null && (await buildActorCondition(store, actor)),
    teacherId != null && (await buildUnitCondition(store, "teacher", teacherId)),
    schoolId != null && (await buildUnitCondition(store, "school", schoolId)),
    districtId != null && (await buildUnitCondition(store, "district", districtId)),
    runId != null && buildSubjectCondition(buildSubjectTag("run", runId), buildSubjectTag("study", runId)),
    datasetId != null && buildSubjectCondition(buildSubjectTag("dataset", datasetId)),
    from != null && { time: { gte: from } },
    to != null && { time: { lt: to } },
  ].filter((condition) => condition !== false);
}

/** Streams the matching entries with an index under `endIndex`, newest first. */
export async function* streamEntries(
  store: Store,
  conditions: readonly EntryCondition[],
  endIndex = Infinity,
): AsyncGenerator<StoredLogEntry> {
  const size = Math.min(endIndex, await loadLogSize(store));
  for await (const rows of streamEntryBatches(store, conditions, size, "desc"))
    for (const { body, about } of rows) yield { ...(JSON.parse(body) as LogEntry), body, about };
}

/** Newest first. The cursor is an entry's index, since reading the log adds to it and would shift any offset. */
export function paginateEntries(
  store: Store,
  conditions: readonly EntryCondition[],
  args: PageArgs,
): Page<StoredLogEntry> {
  return createPage(args, {
    countRows: async () => countEntries(store, conditions, await loadLogSize(store)),
    loadRowsAfter: async (index, take) => {
      const entries: StoredLogEntry[] = [];
      for await (const entry of streamEntries(store, conditions, index ?? undefined))
        if (entries.push(entry) === take) break;
      return entries;
    },
    getKey: ({ index }) => index,
  });
}
