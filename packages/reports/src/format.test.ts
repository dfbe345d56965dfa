import { expect, test } from "vitest";
import {
  formatProbability,
  formatDecimal,
  formatInterval,
  formatOrdinal,
  formatSchoolYear,
  formatSigned,
  formatIdentifier,
} from "./format.ts";

test("a value that rounds to zero carries no sign", () => {
  expect([formatSigned(-0.001), formatSigned(0.001), formatDecimal(-0.001)]).toEqual([
    "0.00",
    "0.00",
    "0.00",
  ]);
  expect(formatInterval(-0.126, 0.3)).toBe("−0.13 to +0.30");
});

test("a missing value never reads as zero", () => {
  expect([formatSigned(null), formatInterval(null, 1), formatProbability(undefined)]).toEqual([
    "–",
    "–",
    "–",
  ]);
});

test("a probability never reads as certainty", () => {
  expect([0, 0.004, 0.5, 0.996, 1].map(formatProbability)).toEqual([
    "under 1%",
    "under 1%",
    "50%",
    "over 99%",
    "over 99%",
  ]);
});

test("years, ranks and codes read as people write them", () => {
  expect([2000, 2023].map(formatSchoolYear)).toEqual(["1999–00", "2022–23"]);
  expect([1, 2, 3, 11, 22.4, 100].map(formatOrdinal)).toEqual(["1st", "2nd", "3rd", "11th", "22nd", "100th"]);
  expect(["WELL_BELOW", "no-prior-score", "minStudents"].map(formatIdentifier)).toEqual([
    "Well below",
    "No prior score",
    "Min students",
  ]);
});
