import { expect, it } from "vitest";
import { createLoggedRun } from "../testing/logged-run.ts";
import { toCanonicalJson } from "./hash.ts";
import { computeFiguresDigest, computeResultDigest } from "./result-digest.ts";

const { result } = createLoggedRun("teacher-hlm").run;
const changeFirstEstimate = (change: object) => ({
  ...result,
  estimates: result.estimates.with(0, { ...result.estimates[0], ...change }),
});

it("spells JSON one way", () => {
  expect(toCanonicalJson({ b: [1e21, 0.5, -0], a: { z: null, A: "é\n" } })).toBe(
    '{"a":{"A":"é\\n","z":null},"b":[1e+21,0.5,0]}',
  );
});

it("covers every field of an estimate but the panel's codes", () => {
  for (const [field, value] of Object.entries(result.estimates[0])) {
    const changed = changeFirstEstimate({
      [field]: typeof value === "string" ? `${value}!` : value === 0 ? 1 : 0,
    });
    const isCode = field === "unit" || field === "schools";
    expect(computeResultDigest(changed) === computeResultDigest(result), field).toBe(isCode);
    expect(computeFiguresDigest(changed) === computeFiguresDigest(result), field).toBe(
      isCode || field === "unitId",
    );
  }
});

it("covers the summary, and the estimates' order and number", () => {
  const variants = [
    result,
    { ...result, summary: { ...result.summary, converged: false } },
    { ...result, subject: "reading" },
    { ...result, estimates: result.estimates.toReversed() },
    { ...result, estimates: result.estimates.slice(1) },
  ];
  expect(new Set(variants.map(computeResultDigest)).size).toBe(variants.length);
  expect(new Set(variants.map(computeFiguresDigest)).size).toBe(variants.length);
});

it("survives JSON, which drops the sign of zero, yet tells null from NaN", () => {
  const signed = changeFirstEstimate({ raw: -0 });
  expect(computeResultDigest(JSON.parse(JSON.stringify(signed)))).toBe(computeResultDigest(signed));
  expect(computeResultDigest(changeFirstEstimate({ raw: NaN }))).not.toBe(
    computeResultDigest(changeFirstEstimate({ raw: null })),
  );
});
