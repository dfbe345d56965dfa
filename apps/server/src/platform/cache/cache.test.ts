import { expect, test, vi } from "vitest";
import { Cache } from "./cache.ts";

function createCache() {
  const evicted: string[] = [];
  const cache = new Cache<string>({
    maxSize: 6,
    getSize: (value) => value.length,
    onEvict: (value) => evicted.push(value),
  });
  return { cache, evicted, put: (key: string, value: string) => cache.getOrLoad(key, async () => value) };
}

test("concurrent and later callers share one load", async () => {
  const { cache } = createCache();
  const load = vi.fn(async () => "one");
  expect(await Promise.all([cache.getOrLoad("a", load), cache.getOrLoad("a", load)])).toEqual(["one", "one"]);
  expect(await cache.getOrLoad("a", load)).toBe("one");
  expect(load).toHaveBeenCalledOnce();
});

test("an error or a null result reaches only the caller that loaded it", async () => {
  const { cache, put } = createCache();
  const failed = cache.getOrLoad("a", () => Promise.reject(new Error("denied")));
  const [missing, found] = [cache.getOrLoad("a", async () => null), put("a", "one")];
  await expect(failed).rejects.toThrow("denied");
  expect([await missing, await found]).toEqual([null, "one"]);
});

test("the least recently used entry is evicted, and an oversized one is not cached", async () => {
  const { evicted, put } = createCache();
  await put("a", "one");
  await put("b", "two");
  await put("a", "unused");
  await put("c", "six");
  expect(await put("d", "seventeen")).toBe("seventeen");
  expect(evicted).toEqual(["two", "seventeen"]);
  expect([await put("a", "new"), await put("d", "new")]).toEqual(["one", "new"]);
});

test("eviction by prefix includes a value that is still loading", async () => {
  const { cache, evicted, put } = createCache();
  await put("x/1", "a");
  await put("y/1", "b");
  const loading = put("x/2", "c");
  cache.evictByPrefix("x/");
  await loading;
  expect(evicted).toEqual(["a", "c"]);
  expect([await put("x/2", "d"), await put("y/1", "e")]).toEqual(["d", "b"]);
});
