import { LRUCache } from "lru-cache";

export interface CacheOptions<Value> {
  readonly maxEntries?: number;
  /** The limit on the sum of the entries' sizes. */
  readonly maxSize?: number;
  /** An entry's size, in the unit of `maxSize`, and required with it. A larger entry is not cached. */
  readonly getSize?: (value: Value, key: string) => number;
  /** An entry that is not read for this long is evicted. */
  readonly idleMilliseconds?: number;
  /** Called once for each loaded value, when it is evicted or is not cached at all. */
  readonly onEvict?: (value: Value) => void;
}

/** A bounded LRU cache of immutable values. It knows nothing of viewers: callers authorise and log each read. */
export class Cache<Value extends object | string | number> {
  readonly #entries: LRUCache<string, Value>;
  readonly #pendingLoads = new Map<string, Promise<unknown>>();
  readonly #onEvict: CacheOptions<Value>["onEvict"];

  constructor({ maxEntries = 0, maxSize, getSize, idleMilliseconds, onEvict }: CacheOptions<Value>) {
    this.#onEvict = onEvict;
    this.#entries = new LRUCache({
      max: maxEntries,
      maxSize,
      sizeCalculation: getSize && ((value, key) => Math.max(1, Math.ceil(getSize(value, key)))),
      ttl: idleMilliseconds,
      ttlAutopurge: true,
      updateAgeOnGet: true,
      dispose: (value) => onEvict?.(value),
    });
  }

  /**
   * Returns the value under `key`, or else caches the result of `load()`. Concurrent callers of one `loadGroup`
   * wait for one load. A null result or an error is neither cached nor shared, as it may be stale or specific to a viewer.
   */
  async getOrLoad<Result extends Value | null>(
    key: string,
    load: () => Promise<Result>,
    loadGroup = "",
  ): Promise<Result> {
    const loadKey = `${key}\0${loadGroup}`;
    while (this.#pendingLoads.has(loadKey)) await this.#pendingLoads.get(loadKey);
    const cached = this.#entries.get(key);
    if (cached !== undefined) return cached as Result;

    const { promise, resolve } = Promise.withResolvers<undefined>();
    this.#pendingLoads.set(loadKey, promise);
    const isCurrent = (): boolean => this.#pendingLoads.get(loadKey) === promise;
    try {
      const value = await load();
      if (value !== null && !(isCurrent() && this.#entries.set(key, value).has(key))) this.#onEvict?.(value);
      return value;
    } finally {
      if (isCurrent()) this.#pendingLoads.delete(loadKey);
      resolve(undefined);
    }
  }

  /** Evicts the entries whose keys start with `keyPrefix`, including those that are still loading. */
  evictByPrefix(keyPrefix: string): void {
    for (const map of [this.#pendingLoads, this.#entries]) {
      for (const key of [...map.keys()]) if (key.startsWith(keyPrefix)) map.delete(key);
    }
  }
}
