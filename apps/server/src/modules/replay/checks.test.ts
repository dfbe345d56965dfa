import { type Estimate, runModel, simulateDistrict } from "@chalkline/estimation/internal";
import { expect, it } from "vitest";
import { checkModelResult } from "./checks.ts";

const { result } = runModel("teacher-year", simulateDistrict({ schools: 8, years: 4 }).panel, {
  subject: "math",
});
const ratings = result.estimates.filter(({ span }) => span === "to-date");
const later = ratings.findLast((rating) =>
  ratings.some(({ unit, year }) => unit === rating.unit && year! < rating.year!),
)!;

function listFailedChecks(change: Partial<Estimate>) {
  const estimates = result.estimates.map((row) => (row === later ? { ...row, ...change } : row));
  return checkModelResult({ ...result, estimates }).flatMap(({ name, passed }) => (passed ? [] : [name]));
}

it("fails a rating that moved away from its new year, or whose interval widened", () => {
  const before = ratings.findLast(({ unit, year }) => unit === later.unit && year! < later.year!)!;
  expect(listFailedChecks({})).toEqual([]);
  expect(listFailedChecks({ estimate: 2 * before.estimate! - later.estimate! })).toEqual([
    "update-direction",
  ]);
  expect(listFailedChecks({ se: 1.1 * before.se! })).toEqual(["interval-narrowing"]);
});
