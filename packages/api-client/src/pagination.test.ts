import { expect, test, vi } from "vitest";
import { loadAllNodes } from "./pagination.ts";

test("follows each endCursor, and stops at the last page although it has a cursor", async () => {
  const loadPage = vi
    .fn()
    .mockResolvedValueOnce({ nodes: [1, 2], pageInfo: { hasNextPage: true, endCursor: "a" } })
    .mockResolvedValueOnce({ nodes: [], pageInfo: { hasNextPage: true, endCursor: "b" } })
    .mockResolvedValueOnce({ nodes: [3], pageInfo: { hasNextPage: false, endCursor: "c" } });
  expect(await loadAllNodes(loadPage)).toEqual([1, 2, 3]);
  expect(loadPage.mock.calls).toEqual([[null], ["a"], ["b"]]);
});
