import * as fc from "fast-check";
import { expect, it } from "vitest";
import { selectByRank } from "./selection.ts";

it("selects what sorting gives at every rank, with ties", async () => {
  const checkRanks = (values: number[]) => {
    const reordered = Float64Array.from(values);
    const selected = values.map((_, rank) => selectByRank(reordered, (7 * rank) % values.length));
    const sorted = values.toSorted((a, b) => a - b);
    expect(selected).toEqual(values.map((_, rank) => sorted[(7 * rank) % values.length]));
  };
  await fc.assert(fc.property(fc.array(fc.integer({ min: -9, max: 9 }), { size: "medium" }), checkRanks), {
    seed: 1,
  });
});
