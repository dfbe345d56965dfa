import { expect, it } from "vitest";
import { describeLevel, describeLevelRule } from "./levels.ts";

const DEFAULT_RULE = { levelBasis: "ESTIMATE", levelCut: 1, outerLevelCut: 2 } as const;
const wellAbove = { level: "WELL_ABOVE", lower: 0.01, upper: 0.3, rawSe: 0.1 } as const;

it("claims strong evidence only where the interval excludes zero", () => {
  expect(describeLevel(wellAbove)).toMatch(/more than expected.*is strong/);
  expect(describeLevel({ ...wellAbove, lower: -0.01 })).toMatch(/probably grew more.*not strong/);
  expect(describeLevel({ ...wellAbove, level: "WELL_BELOW", lower: -0.6 })).toMatch(/probably grew less/);
});

it("does not call growth expected where the interval excludes zero", () => {
  expect(describeLevel({ ...wellAbove, level: "EXPECTED", lower: -0.1 })).toMatch(/about as much/);
  expect(describeLevel({ ...wellAbove, level: "EXPECTED" })).toMatch(/grew more than expected, but/);
});

it("explains a rule only where it departs from the default", () => {
  const rawRule = { ...DEFAULT_RULE, levelBasis: "RAW" } as const;
  expect(describeLevelRule(wellAbove, DEFAULT_RULE)).toBeNull();
  expect(describeLevelRule(wellAbove, rawRule)).toMatch(/as measured/);
  expect(describeLevelRule({ ...wellAbove, rawSe: null }, rawRule)).toBeNull();
  expect(describeLevelRule(wellAbove, { ...DEFAULT_RULE, outerLevelCut: 1.5 })).toMatch(
    /at 1 and 1.5 standard/,
  );
});
