import { isDeepStrictEqual } from "node:util";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { corruptBytes, VERIFICATION_ERROR } from "../testing/corruption.ts";
import { createLoggedRun } from "../testing/logged-run.ts";
import { buildEstimateTree, proveEstimate, verifyReceipt, writeReceipt } from "./receipt.ts";

const { panel, run, proofs } = createLoggedRun("teacher-hlm");
const buildReceipt = (position: number) =>
  writeReceipt(
    proveEstimate(buildEstimateTree(run.result), run.result.estimates[position], position),
    run.settings,
    proofs,
  );

it("proves each estimate, and names no other teacher", () => {
  run.result.estimates.forEach((estimate, position) => {
    const receipt = buildReceipt(position);
    expect(estimate).toMatchObject(verifyReceipt(receipt).estimate);
    expect(panel.ids.teachers.filter((id) => receipt.includes(`"${id}"`))).toEqual([estimate.unitId]);
  });
});

it("refuses another number, teacher or setting", () => {
  const receipt = JSON.parse(buildReceipt(2));
  const verifyChanged = (change: object) => () => verifyReceipt(JSON.stringify({ ...receipt, ...change }));
  expect(verifyChanged({ estimate: { ...receipt.estimate, estimate: 0.5 } })).toThrow(
    /not among the results/,
  );
  expect(verifyChanged({ estimate: { ...receipt.estimate, unitId: "other" } })).toThrow(
    /not among the results/,
  );
  expect(verifyChanged({ estimate: { ...receipt.estimate, verdict: "poor" } })).toThrow(/malformed/);
  expect(verifyChanged({ settings: {} })).toThrow(/settings are not those/);
});

it("survives only damage that leaves its meaning alone", async () => {
  const receipt = buildReceipt(2);
  const hasSameContent = (text: string) => {
    try {
      return isDeepStrictEqual(JSON.parse(text), JSON.parse(receipt));
    } catch {
      return false;
    }
  };
  await fc.assert(
    fc.property(corruptBytes(Buffer.from(receipt)), (bytes) => {
      fc.pre(!hasSameContent(bytes.toString()));
      expect(() => verifyReceipt(bytes.toString())).toThrow(VERIFICATION_ERROR);
    }),
    { seed: 1, numRuns: 600 },
  );
});
