import * as fc from "fast-check";
import { expect, it } from "vitest";
import { assignQuantileGroups, computeFractionalRanks } from "./ranks.ts";

it("counts the values below each one, and half of those that equal it", async () => {
  await fc.assert(
    fc.property(fc.array(fc.integer({ min: -4, max: 4 })), (values) => {
      const count = (holds: (other: number) => boolean) => values.filter(holds).length;
      expect([...computeFractionalRanks(values)]).toEqual(
        values.map(
          (value) =>
            (count((other) => other < value) + count((other) => other === value) / 2) / values.length,
        ),
      );
    }),
    { seed: 1 },
  );
});

it("keeps equal values in one quantile group", () => {
  expect([...assignQuantileGroups([8, 1, 2, 3, 4, 4, 4, 7], 4)]).toEqual([3, 0, 0, 1, 2, 2, 2, 3]);
});
