import { getRequestScope } from "../scheduling/request-scope.ts";
import type { Store } from "../store/store.ts";
import { Cache } from "./cache.ts";
import { memoizeByStore } from "./memoize-by-store.ts";

type QueryResult = object | number;

/** About 100 MB: enough for the pages of every school in a state. */
const MAX_ROWS = 150_000;
const CHARACTERS_PER_ROW = 300;

function estimateRowCount(result: QueryResult): number {
  if (ArrayBuffer.isView(result)) return result.byteLength / CHARACTERS_PER_ROW;
  return Array.isArray(result) ? result.length : JSON.stringify(result).length / CHARACTERS_PER_ROW;
}

const getQueryCache = memoizeByStore(
  () =>
    new Cache<QueryResult>({
      maxSize: MAX_ROWS,
      getSize: (result, key) => estimateRowCount(result) + key.length / CHARACTERS_PER_ROW,
    }),
);

/** Caches a database query under `cacheKey`, which must be JSON. The result must be immutable. */
export function getOrLoadCached<Result extends QueryResult | null>(
  store: Store,
  cacheKey: unknown,
  load: () => Promise<Result>,
): Promise<Result> {
  // A load waits in its user's queue of statements, so no other user may wait for it.
  return getQueryCache(store).getOrLoad(JSON.stringify(cacheKey), load, getRequestScope()?.scheduler.userId);
}
