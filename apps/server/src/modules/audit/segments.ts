import { getOrLoadCached } from "../../platform/cache/query-cache.ts";
import type { AuditEntry, Prisma } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";

/** A statement covers at most this many entries, so its time does not grow with the log whatever plan it gets. */
export const SEGMENT_SIZE = 20_000;
/** An entry can name a whole state's teachers, so few are loaded at once. */
const BATCH_SIZE = 200;

export type EntryCondition = Prisma.AuditEntryWhereInput;
export type EntryRow = Pick<AuditEntry, "index" | "body" | "about">;

export async function loadLogSize({ db }: Store): Promise<number> {
  return (await db.auditHead.findFirstOrThrow({ select: { size: true } })).size;
}

function listSegments(size: number): { gte: number; lt: number }[] {
  return Array.from({ length: Math.ceil(size / SEGMENT_SIZE) }, (_, index) => ({
    gte: index * SEGMENT_SIZE,
    lt: Math.min((index + 1) * SEGMENT_SIZE, size),
  }));
}

/** Counts the matches among the first `size` entries. Those are immutable, so each segment's count is cached. */
export async function countEntries(
  store: Store,
  conditions: readonly EntryCondition[],
  size: number,
): Promise<number> {
  if (conditions.length === 0) return size;
  let total = 0;
  for (const index of listSegments(size)) {
    const where = { AND: [...conditions], index };
    total += await getOrLoadCached(store, ["log count", where], () => store.db.auditEntry.count({ where }));
  }
  return total;
}

/** Streams the matches among the first `size` entries, in `order` of their index. */
export async function* streamEntryBatches(
  store: Store,
  conditions: readonly EntryCondition[],
  size: number,
  order: "asc" | "desc",
): AsyncGenerator<EntryRow[]> {
  const segments = listSegments(size);
  for (const range of order === "asc" ? segments : segments.toReversed()) {
    for (;;) {
      const rows = await store.db.auditEntry.findMany({
        where: { AND: [...conditions], index: { ...range } },
        select: { index: true, body: true, about: true },
        orderBy: { index: order },
        take: BATCH_SIZE,
      });
      if (rows.length > 0) yield rows;
      if (rows.length < BATCH_SIZE) break;
      const { index } = rows[BATCH_SIZE - 1];
      if (order === "asc") range.gte = index + 1;
      else range.lt = index;
    }
  }
}
