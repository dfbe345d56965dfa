import * as fc from "fast-check";
import { expect, it } from "vitest";
import { computeDenseCodes, sortIntoGroups } from "./grouping.ts";

const key = fc.oneof(
  fc.integer({ min: -1, max: 1 }),
  fc.integer({ min: 0, max: 3 }).map((n) => 500 * n),
);
const tuples = fc.oneof(
  fc.array(fc.tuple(key, key, key), { size: "medium" }),
  fc.array(fc.tuple(fc.nat(3), fc.nat(2), fc.nat(1)), { minLength: 30, size: "medium" }),
);

it("groups and numbers positions as a stable sort by their keys does", async () => {
  await fc.assert(
    fc.property(tuples, (rows) => {
      const keys = [0, 1, 2].map((k) => Int32Array.from(rows, (row) => row[k]));
      const compare = (a: number, b: number) => keys.map((item) => item[a] - item[b]).find(Boolean) ?? 0;
      const order = [...rows.keys()].sort(compare);
      const starts = [...order.keys()].filter(
        (index) => index === 0 || compare(order[index - 1], order[index]) !== 0,
      );
      const first = starts.map((index) => order[index]);
      const codes = rows.map((_, i) => first.findIndex((other) => compare(i, other) === 0));
      expect(sortIntoGroups(keys)).toEqual({
        order: Int32Array.from(order),
        starts: Int32Array.from([...starts, rows.length]),
      });
      expect(computeDenseCodes(keys)).toEqual({
        codes: Int32Array.from(codes),
        first: Int32Array.from(first),
      });
    }),
    { seed: 1 },
  );
});
