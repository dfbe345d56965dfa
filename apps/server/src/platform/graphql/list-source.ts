import type { PageSource } from "./connection.ts";

/** A `PageSource` over an in-memory array. */
export function createListSource<Item>(items: readonly Item[]): PageSource<Item> {
  return {
    countRows: () => Promise.resolve(items.length),
    loadRows: (skip, take) => Promise.resolve(items.slice(skip, skip + take)),
  };
}
