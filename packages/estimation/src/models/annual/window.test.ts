import { expect, it } from "vitest";
import { simulateDistrict } from "../../simulate/index.ts";
import { runStudy } from "../../studies/index.ts";
import { filterBySpan, getVariance } from "../../testing/expect.ts";
import { groupItems, sumValues } from "../../testing/naive.ts";
import { compareRuns } from "../compare.ts";
import { explainEstimate } from "../explain/explain.ts";
import { fitModel, runModel } from "../run.ts";
import { buildRatingHistory } from "./history.ts";

const WINDOW_YEARS = 3;
const { panel } = simulateDistrict({ schools: 10, years: 7 });
const fitted = fitModel("teacher-year", panel, { windowYears: WINDOW_YEARS });
const { run } = fitted;

it("pools only the years in the window", () => {
  const [lasting, passing] = ["lasting", "passing"].map((name) => getVariance(run, name));
  const annual = filterBySpan(run, "year");
  for (const { unit, year, estimate } of filterBySpan(run, "to-date")) {
    const counted = annual.filter((row) => row.unit === unit && [0, 1, 2].includes(year! - row.year!));
    const weights = counted.map(({ rawSe }) => 1 / (passing + rawSe! ** 2));
    const total = sumValues(counted.map(({ raw }, i) => weights[i] * raw!));
    expect(estimate).toBeCloseTo(total / (sumValues(weights) + 1 / lasting), 12);
  }
});

it("explains a rating by the students of its window", () => {
  const rating = filterBySpan(run, "to-date").findLast(({ students }) => students > 60)!;
  const { counted, leftOut, yearWeights } = explainEstimate(fitted, rating);
  expect(yearWeights.map(({ year }) => year)).toEqual([2024, 2025, 2026]);
  expect(leftOut.filter(({ year }) => year < 2024)).toEqual([]);
  expect(sumValues(counted.map(({ contribution }) => contribution))).toBeCloseTo(rating.estimate!, 12);
});

it("splits a rating's change between the year that left and the new one", () => {
  const history = groupItems(run.result.estimates, ({ unit }) => unit).flatMap((rows) => {
    const years = buildRatingHistory(rows, run.result.summary.variances, WINDOW_YEARS);
    expect(years.map(({ estimate }) => estimate)).toEqual(
      rows.filter(({ span }) => span === "to-date").map(({ estimate }) => estimate),
    );
    return years.slice(1);
  });
  expect(history.some(({ expiredYears }) => expiredYears.length > 0)).toBe(true);
  for (const { change, expiryChange, expiredYears, weight, result, previous, reason } of history) {
    expect(change).toBeCloseTo(expiryChange! + weight * (result - previous! - expiryChange!), 12);
    if (expiredYears.length === 0) expect(expiryChange).toBe(0);
    else expect(reason).toContain(`without ${expiredYears[0]}`);
  }
});

it("compares the ratings that each run shows", () => {
  const [before, after] = [runModel("teacher-year", panel), run].map(({ result }) => ({
    estimates: result.estimates,
    variances: result.summary.variances,
    windowYears: result.summary.windowYears,
  }));
  const { ratings } = compareRuns(before, after);
  expect(ratings.length).toBeGreaterThan(0);
  for (const change of ratings)
    expect(change.after).toBe(
      run.result.estimates.findLast(({ unitId }) => unitId === change.unitId)!.estimate,
    );
});

it("passes the coherence checks, which fail without the window", () => {
  const countFindings = (windowYears: number | null) => {
    const result = { ...run.result, summary: { ...run.result.summary, windowYears } };
    const { checks } = runStudy("coherence", { panel, runs: [{ ...run, result }] }).result;
    return sumValues((checks as { findings: number }[]).map(({ findings }) => findings));
  };
  expect(countFindings(WINDOW_YEARS)).toBe(0);
  expect(countFindings(null)).toBeGreaterThan(0);
});
