import DataLoader from "dataloader";
import { runOutsideRequest } from "../scheduling/request-scope.ts";

/**
 * Runs one `loadAll` at a time; keys requested meanwhile form the next batch. Nothing is cached,
 * and a batch starts after its keys were requested, so results are as fresh as an unbatched query's.
 */
export function createBatchLoader<Key, Value>(
  loadAll: (keys: readonly Key[]) => Promise<Value[]>,
): (key: Key) => Promise<Value> {
  let inFlight: Promise<unknown> = Promise.resolve();
  const loader = new DataLoader<Key, Value>(
    (keys) => {
      const values = runOutsideRequest(() => loadAll(keys));
      inFlight = values.catch(() => {});
      return values;
    },
    { cache: false, batchScheduleFn: (run) => void inFlight.then(() => setImmediate(run)) },
  );
  return (key) => loader.load(key);
}
