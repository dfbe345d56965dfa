import { expect, it } from "vitest";
import { createLoggedRun } from "../testing/logged-run.ts";
import { computeDifference, computeEstimateDifference } from "./difference.ts";

it("finds the largest gap between numbers, and counts other changes", () => {
  expect(
    computeDifference({ a: [1, 2], b: { c: 5 }, d: "x" }, { a: [1.5, 2, 3], b: { c: 3 }, d: "y" }),
  ).toEqual({
    largest: { path: "b.c", stored: 5, recomputed: 3, size: 2 },
    beyondTolerance: 2,
    otherChanges: 2,
  });
});

it("pairs estimates by what they are of, not by their place", () => {
  const { result } = createLoggedRun("teacher-hlm").run;
  const moved = result.estimates.with(4, { ...result.estimates[4], se: 9 });
  const difference = computeEstimateDifference(result, { ...result, estimates: moved.slice(1) });
  expect(difference).toMatchObject({ largest: { path: "estimates.4.se", recomputed: 9 }, otherChanges: 1 });
});
