import { ChalklineError, type Panel, simulateDistrict } from "@chalkline/estimation/internal";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { corruptBytes } from "../testing/corruption.ts";
import { ColumnReader, encodeColumn } from "./column-codec.ts";
import { decodePanel, encodePanel, computePanelDigest } from "./panel-codec.ts";

const { panel } = simulateDistrict({ schools: 1, years: 2, classSize: 5, coTeaching: 0.2 });
const bytes = Buffer.concat(encodePanel(panel));

it("gives back the panel, from bytes at any alignment", () => {
  const shifted = Buffer.concat([Buffer.of(0), bytes]).subarray(1);
  expect(decodePanel(shifted)).toEqual(panel);
  expect(computePanelDigest(decodePanel(shifted))).toBe(computePanelDigest(panel));
});

it("keeps an attribute whatever it is called", () => {
  const column = { kind: "numeric", values: panel.scores.score } as const;
  const odd: Panel = { ...panel, scores: { ...panel.scores, attributes: new Map([["__proto__", column]]) } };
  expect(decodePanel(Buffer.concat(encodePanel(odd))).scores.attributes).toEqual(odd.scores.attributes);
});

it("narrows codes without losing any", async () => {
  const edges = fc.constantFrom(-32769, -32768, -129, -128, -1, 0, 127, 128, 32767, 32768);
  await fc.assert(
    fc.property(fc.array(edges, { maxLength: 4 }), (codes) => {
      const { format, bytes } = encodeColumn(Int32Array.from(codes));
      expect(new ColumnReader(bytes).read(format, codes.length)).toEqual(Int32Array.from(codes));
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(encodeColumn(Int32Array.of(-1, 127)).bytes).toHaveLength(2);
});

it("has another digest once a score, a line or an id changes", () => {
  const score = panel.scores.score.map((value, row) => (row === 3 ? 1 : value));
  const line = panel.scores.line.toReversed();
  const variants: Panel[] = [
    panel,
    { ...panel, scores: { ...panel.scores, score } },
    { ...panel, scores: { ...panel.scores, line } },
    { ...panel, ids: { ...panel.ids, teachers: panel.ids.teachers.toReversed() } },
  ];
  expect(new Set(variants.map(computePanelDigest)).size).toBe(variants.length);
});

it("reads damaged bytes as some panel or refuses them by name", async () => {
  const headerEnd = bytes.indexOf("\n[") + 50;
  await fc.assert(
    fc.property(fc.oneof(corruptBytes(bytes), corruptBytes(bytes, headerEnd - 2000, headerEnd)), (input) => {
      let decoded: Panel;
      try {
        decoded = decodePanel(input);
      } catch (error) {
        return error instanceof ChalklineError;
      }
      return decoded.scores.length === panel.scores.length;
    }),
    { seed: 1, numRuns: 500 },
  );
});

it("refuses a table longer than its bytes before making room for it", () => {
  const huge = bytes.toString("latin1").replace(/"length":\d+/, '"length":9000000000000');
  expect(() => decodePanel(Buffer.from(huge, "latin1"))).toThrow(/ends in the middle/);
});
