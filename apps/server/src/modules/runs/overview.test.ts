import { computeCorrelation, runModel, simulateDistrict } from "@chalkline/estimation/internal";
import { expect, test } from "vitest";
import { computeOverview } from "./overview.ts";

const { panel } = simulateDistrict({ schools: 8, years: 5 });
const run = runModel("teacher-year", panel, {});
const { result } = run;
const overview = computeOverview(run);

test("each histogram counts its period's estimates, bin by bin", () => {
  expect(overview.distributions).toHaveLength(8);
  for (const { span, year, bins } of overview.distributions) {
    const values = result.estimates.filter(
      (row) => row.span === span && row.year === year && row.estimate !== null,
    );
    const counts = bins.map(
      ({ from, to }) => values.filter(({ estimate }) => estimate! >= from && estimate! < to).length,
    );
    expect(bins.map(({ count }) => count)).toEqual(counts);
    expect(counts.reduce((a, b) => a + b)).toBe(values.length);
  }
});

test("year-to-year figures agree with a plain join of each year to the next", () => {
  const annual = result.estimates.filter(({ span, level }) => span === "year" && level !== null);
  const pairs = annual.flatMap((a) =>
    annual
      .filter((b) => b.unit === a.unit && b.grade === a.grade && b.year === a.year! + 1)
      .map((b) => [a, b]),
  );
  const [before, after] = [0, 1].map((side) => pairs.map((pair) => pair[side].raw!));
  expect(overview.yearToYear).toMatchObject({
    pairs: pairs.length,
    correlation: expect.closeTo(computeCorrelation(before, after), 12),
    sameLevel: pairs.filter(([a, b]) => a.level === b.level).length / pairs.length,
  });
});

test("there is no histogram of so few schools that it would give one away, and no stability of forecasts", () => {
  const combined = computeOverview(runModel("school-cohort", panel, {}));
  expect(combined.periods).toContainEqual({ span: "all", year: null });
  expect(combined.distributions).toEqual([]);
  expect(computeOverview(runModel("teacher-drift", panel, {})).yearToYear).toBeNull();
});
