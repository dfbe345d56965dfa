import { setImmediate as nextTick } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { createBatchLoader } from "./batch-loader.ts";

test("keys requested during a query form the next batch, even if that query fails", async () => {
  const queries: { keys: readonly string[]; fail(): void; succeed(): void }[] = [];
  const load = createBatchLoader<string, string>(
    (keys) =>
      new Promise((resolve, reject) => {
        const succeed = () => resolve(keys.map((key) => key.toUpperCase()));
        queries.push({ keys, succeed, fail: () => reject(new Error("lost")) });
      }),
  );
  const first = load("a");
  await vi.waitFor(() => expect(queries).toHaveLength(1));
  const second = load("a");
  await nextTick();
  const third = load("b");
  await nextTick();
  expect(queries).toHaveLength(1);

  queries[0].fail();
  await expect(first).rejects.toThrow("lost");
  await vi.waitFor(() => queries[1].succeed());
  expect(await Promise.all([second, third])).toEqual(["A", "B"]);
  expect(queries.map(({ keys }) => keys)).toEqual([["a"], ["a", "b"]]);
});
