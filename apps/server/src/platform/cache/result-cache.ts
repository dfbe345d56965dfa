import type { Store } from "../store/store.ts";
import { runWithConcurrencyLimit } from "../subprocess/concurrency-limit.ts";
import { Cache } from "./cache.ts";
import { memoizeByStore } from "./memoize-by-store.ts";

const IDLE_MILLISECONDS = 30 * 60_000;

type GetOrCompute<Result> = (store: Store, key: string, compute: () => Promise<Result>) => Promise<Result>;

/** Creates a per-store `Cache` of expensive deterministic results, computed under the concurrency limit. */
export function createResultCache<Result extends object>(maxEntries: number): GetOrCompute<Result> {
  const getCache = memoizeByStore(
    () => new Cache<Result>({ maxEntries, idleMilliseconds: IDLE_MILLISECONDS }),
  );
  return (store, key, compute) => getCache(store).getOrLoad(key, () => runWithConcurrencyLimit(compute));
}
