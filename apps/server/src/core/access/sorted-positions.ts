// A database sorts a state's run in one long statement, for which others would wait. So a large run is sorted here.
import { sortIntoGroups } from "@chalkline/estimation/internal";
import { getOrLoadCached } from "../../platform/cache/query-cache.ts";
import type { Prisma } from "../../platform/database/prisma.ts";
import { getRequestScope } from "../../platform/scheduling/request-scope.ts";
import type { Store } from "../../platform/store/store.ts";
import { readEstimatePages } from "./estimate-pages.ts";

export type EstimateOrder = Prisma.EstimateOrderByWithRelationInput[];

/** The most rows that one statement returns through Prisma, which blocks the event loop while it reads them. */
export const SEGMENT_SIZE = 4000;

type SortColumn = Prisma.EstimateScalarFieldEnum;
type SortValue = string | number | boolean;

/** Texts follow the database's collation, as they do in a query's `orderBy`. */
async function sortValues({ db }: Store, values: SortValue[]): Promise<SortValue[]> {
  if (typeof values[0] !== "string") return values.sort((a, b) => Number(a) - Number(b));
  const [{ json }] = await db.$queryRaw<{ json: string }[]>`
    SELECT json_agg(value ORDER BY value)::text AS json
    FROM json_array_elements_text(${JSON.stringify(values)}::text::json) value`;
  return JSON.parse(json) as string[];
}

/** By position, the rank of each row's value among the column's distinct values, from 1. A null has rank 0. */
function loadRanks(store: Store, runId: string, column: SortColumn): Promise<Int32Array> {
  return getOrLoadCached(store, ["ranks", runId, column], async () => {
    const pages = await readEstimatePages(store, runId, [column]);
    const values = pages.flatMap(
      (page) => (JSON.parse(page) as Record<string, (SortValue | null)[]>)[column],
    );
    const ranks = new Map<SortValue | null, number>();
    const distinctValues = [...new Set(values)].filter((value) => value !== null);
    for (const value of await sortValues(store, distinctValues)) ranks.set(value, ranks.size + 1);
    return new Int32Array(values.map((value) => ranks.get(value) ?? 0));
  });
}

/** The positions of all of a run's rows. As in PostgreSQL, a null is the highest value unless `nulls` says where it goes. */
async function sortRun(store: Store, runId: string, order: EstimateOrder): Promise<Int32Array> {
  const entries = order.flatMap(
    (key) => Object.entries(key) as [SortColumn, Prisma.SortOrder | Prisma.SortOrderInput][],
  );
  const sortEntries = entries.filter(([column]) => column !== "runId");
  const rankColumns = await Array.fromAsync(sortEntries, ([column]) => loadRanks(store, runId, column));
  // Many fields can wait for the same ranks, and their sorts must not share one turn of the event loop.
  await getRequestScope()?.scheduler.requestTurn(rankColumns[0].length);
  const keys = rankColumns.map((ranks, index) => {
    const [, key] = sortEntries[index];
    const { sort, nulls = sort === "asc" ? "last" : "first" }: Prisma.SortOrderInput =
      typeof key === "string" ? { sort: key } : key;
    const sign = sort === "asc" ? 1 : -1;
    const nullRank = (nulls === "last" ? 1 : -1) * (ranks.length + 1);
    return ranks.map((rank) => (rank === 0 ? nullRank : sign * rank));
  });
  return sortIntoGroups(keys).order;
}

/** The positions of the `rowCount` rows of run `runId` that match `where`, in the total order `orderBy`. */
export async function loadSortedPositions(
  store: Store,
  runId: string,
  where: Prisma.EstimateWhereInput,
  orderBy: EstimateOrder,
  rowCount: number,
): Promise<Int32Array> {
  const select = { position: true } as const;
  if (rowCount <= SEGMENT_SIZE)
    return Int32Array.from(
      await store.db.estimate.findMany({ where, orderBy, select }),
      (row) => row.position,
    );
  const positions = await sortRun(store, runId, orderBy);
  if (rowCount === positions.length) return positions;
  const isMatch = new Uint8Array(positions.length);
  for (let start = 0; start < positions.length; start += SEGMENT_SIZE) {
    const segment = { position: { gte: start, lt: start + SEGMENT_SIZE } };
    for (const { position } of await store.db.estimate.findMany({ where: { AND: [where, segment] }, select }))
      isMatch[position] = 1;
  }
  return positions.filter((position) => isMatch[position]);
}
