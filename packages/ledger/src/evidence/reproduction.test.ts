import { ENGINE_VERSION } from "@chalkline/estimation/internal";
import { expect, it } from "vitest";
import { computeJsonDigest } from "../digests/hash.ts";
import { computeResultDigest } from "../digests/result-digest.ts";
import { createLoggedRun } from "../testing/logged-run.ts";
import { compareModelResult, compareStudyResult } from "./reproduction.ts";

const { result } = createLoggedRun("teacher-hlm").run;
const [first] = result.estimates;
const recorded = { result, resultDigest: computeResultDigest(result), engineVersion: "0.0.1" };
const changeFirst = (change: object) => ({
  ...result,
  estimates: result.estimates.with(0, { ...first, ...change }),
});
const changeSummary = (change: object) => ({ ...result, summary: { ...result.summary, ...change } });

it("reproduces an earlier version's digest after the summary gains fields, but not the current version's", () => {
  const variances = result.summary.variances.map((variance) => ({ ...variance, se: 1 }));
  const extended = changeSummary({ added: [1], variances });
  expect(compareModelResult(recorded, extended)).toEqual({
    digest: recorded.resultDigest,
    matches: true,
    difference: null,
  });
  expect(compareModelResult({ ...recorded, engineVersion: ENGINE_VERSION }, extended).matches).toBe(false);
});

it("accepts rounding error, and reports it", () => {
  expect(compareModelResult(recorded, changeFirst({ estimate: first.estimate! + 5e-10 }))).toMatchObject({
    matches: true,
    difference: { largest: { path: "estimates.0.estimate" } },
  });
  expect(
    compareModelResult(recorded, changeSummary({ objective: result.summary.objective! * (1 + 5e-10) }))
      .matches,
  ).toBe(true);
});

it.each([
  ["an estimate", changeFirst({ estimate: first.estimate! + 2e-9 })],
  ["a NaN", changeFirst({ estimate: NaN })],
  ["a null", changeFirst({ lower: null })],
  ["a rank", changeFirst({ percentile: first.percentile! + 1 })],
  ["a unit id", changeFirst({ unitId: "other" })],
  ["a withheld reason", changeFirst({ withheld: "other" })],
  ["the order", { ...result, estimates: result.estimates.toReversed() }],
  ["a lost estimate", { ...result, estimates: result.estimates.slice(0, -1) }],
  ["a summary's number", changeSummary({ objective: result.summary.objective! + 0.001 })],
  ["an added note", changeSummary({ notes: [...result.summary.notes, "added"] })],
  ["a lost field", changeSummary({ singular: undefined })],
])("rejects a difference in %s", (_, changed) => {
  expect(compareModelResult(recorded, changed).matches).toBe(false);
});

it("compares a study's result by the same rules", () => {
  const study = { slope: 0.5, pairs: [{ r: 0.25 }] };
  const compare = (recomputed: object) =>
    compareStudyResult(
      { result: study, resultDigest: computeJsonDigest(study), engineVersion: "0.0.1" },
      recomputed,
    );
  expect(compare({ slope: 0.5, pairs: [{ r: 0.25, se: 1 }], added: null }).difference).toBeNull();
  expect(compare({ ...study, slope: 0.5 + 1e-12 })).toMatchObject({
    matches: true,
    difference: { largest: { path: "slope" } },
  });
  expect(compare({ ...study, slope: 0.5 + 1e-8 }).matches).toBe(false);
  expect(compare({ ...study, pairs: [{ r: 0.25 }, { r: 0.25 }] }).matches).toBe(false);
});
