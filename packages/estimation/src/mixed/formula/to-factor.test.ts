import * as fc from "fast-check";
import { expect, it } from "vitest";
import { toFactor } from "./to-factor.ts";

it("gives numbers their levels in rising order, and none to a missing one", async () => {
  const ids = fc.oneof(fc.nat(12), fc.constantFrom(NaN, -0));
  await fc.assert(
    fc.property(fc.oneof(fc.array(ids), fc.array(fc.oneof(ids, fc.integer(), fc.double()))), (values) => {
      const { codes, labels } = toFactor({ kind: "numeric", values: Float64Array.from(values) });
      const distinct = [...new Set(values)].filter((value) => !Number.isNaN(value)).sort((a, b) => a - b);
      expect(labels).toEqual(distinct.map(String));
      expect([...codes]).toEqual(values.map((value) => distinct.indexOf(value)));
    }),
    { seed: 1, numRuns: 300 },
  );
});
