import pg from "pg";
import { Prisma } from "../../platform/database/prisma.ts";
import { getRequestScope } from "../../platform/scheduling/request-scope.ts";
import { createQueryWaiter } from "../../platform/scheduling/user-scheduler.ts";
import type { Store } from "../../platform/store/store.ts";

const MAX_PAGE_VALUES = 100_000;
const MAX_PAGE_ROWS = 10_000;

/** The rows that one statement reads. Other requests wait for it on the embedded database. */
export function computePageSize(columnCount: number): number {
  return Math.min(MAX_PAGE_ROWS, Math.ceil(MAX_PAGE_VALUES / columnCount));
}

/**
 * Returns all of a run's rows, with no scope applied, as column-oriented JSON pages. These are faster to load than
 * Prisma rows, and cheap to send to a worker.
 */
export async function readEstimatePages(
  store: Store,
  runId: string,
  columns: readonly Prisma.EstimateScalarFieldEnum[] = Object.values(Prisma.EstimateScalarFieldEnum),
): Promise<string[]> {
  const columnAggregates = Prisma.raw(
    columns.map((column) => `'${column}', json_agg("${column}")`).join(", "),
  );
  const selectedColumns = Prisma.raw([...new Set(["position", ...columns])].map(pg.escapeIdentifier).join());
  const pageSize = computePageSize(columns.length);
  const waitForQueries = createQueryWaiter(store, getRequestScope()?.scheduler.userId);
  const pages: string[] = [];
  for (let after = Number.MIN_SAFE_INTEGER; ;) {
    await waitForQueries();
    // A range, since without statistics on a new run `LIMIT` would sort all the remaining rows for each page.
    const [{ page, last }] = await store.db.$queryRaw<{ page: string; last: number | null }[]>`
      WITH next AS (
        SELECT min(position)::bigint AS first FROM "Estimate" WHERE "runId" = ${runId} AND position > ${after}::bigint
      )
      SELECT json_build_object(${columnAggregates})::text AS page, max(position) AS last FROM (
        SELECT ${selectedColumns} FROM "Estimate"
        WHERE "runId" = ${runId} AND position >= (TABLE next) AND position < (TABLE next) + ${pageSize}
        ORDER BY position
      ) page`;
    if (last === null) return pages;
    pages.push(page);
    after = last;
  }
}
