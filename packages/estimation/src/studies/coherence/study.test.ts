import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { runModel } from "../../models/index.ts";
import { simulateDistrict } from "../../simulate/index.ts";
import { Random, computeFractionalRanks } from "../../statistics/index.ts";
import { runStudy } from "../registry.ts";
import { simulateRatings, buildRatingsInput, type RatingRow } from "../testing/ratings.ts";
import { checkMultiYearRatings } from "./study.ts";

const NONE = [0, 0, 0, 0, 0];
const runCoherenceStudy = (rows: RatingRow[]) => runStudy("coherence", buildRatingsInput(rows)).result;
const listFindingCounts = ({ checks }: ReturnType<typeof runCoherenceStudy>) =>
  checks.map((check) => (check.ran ? check.findings : "not run"));

/** A vendor that ranks within grade and year, and averages years by students times `boost`. */
function simulateVendorRatings({ seed = 1, units = 400, boost = (year: number) => year ** 0 } = {}) {
  const random = new Random(seed);
  const rows = simulateRatings(
    { persistent: 0.02, transient: 0.01, carry: 0, error: 0.01 },
    units,
    4,
    seed,
  ).map((row) => {
    const students = 15 + random.drawInteger(20);
    return {
      ...row,
      grade: 4 + (row.unit % 2),
      students,
      se: 0.5 / Math.sqrt(students),
      percentile: 0,
      multiYearEstimate: 0,
      multiYearSe: 0,
    };
  });
  for (const peers of Map.groupBy(rows, ({ grade, year }) => `${grade} ${year}`).values())
    computeFractionalRanks(peers.map(({ estimate }) => estimate)).forEach(
      (share, i) => (peers[i].percentile = Math.floor(100 * share)),
    );
  for (const history of Map.groupBy(rows, ({ unit }) => unit).values()) {
    let [total, weight, students] = [0, 0, 0];
    for (const row of history) {
      total += boost(row.year) * row.students * row.estimate;
      weight += boost(row.year) * row.students;
      students += row.students;
      Object.assign(row, { multiYearEstimate: total / weight, multiYearSe: 0.5 / Math.sqrt(students) });
    }
  }
  return rows;
}

describe("finds nothing in sound ratings", () => {
  it("of any size, rounded to any number of decimals", async () => {
    await fc.assert(
      fc.property(
        fc.nat(),
        fc.integer({ min: 20, max: 300 }),
        fc.integer({ min: 2, max: 6 }),
        fc.integer({ min: 2, max: 6 }),
        (seed, units, annual, multi) => {
          const rows = simulateVendorRatings({ seed, units }).map((row) => ({
            ...row,
            estimate: Number(row.estimate.toFixed(annual)),
            multiYearEstimate: Number(row.multiYearEstimate.toFixed(multi)),
            multiYearSe: Number(row.multiYearSe.toFixed(multi)),
          }));
          expect(listFindingCounts(runCoherenceStudy(rows))).toEqual(NONE);
        },
      ),
      { numRuns: 40, seed: 1 },
    );
  });

  it.each([
    ["run from 1 to 99", (percentile: number) => Math.max(1, percentile)],
    ["are deciles", (percentile: number) => 10 + percentile - (percentile % 10)],
    ["are shares", (percentile: number) => percentile / 100],
  ])("whose percentiles %s", (_, recode) => {
    expect(
      listFindingCounts(
        runCoherenceStudy(
          simulateVendorRatings({ units: 4000 }).map((row) => ({
            ...row,
            percentile: recode(row.percentile),
          })),
        ),
      ),
    ).toEqual(NONE);
  });

  it("that are kept apart for each grade of a unit", () => {
    expect(
      listFindingCounts(
        runCoherenceStudy(simulateVendorRatings().map((row) => ({ ...row, unit: row.unit >> 1 }))),
      ),
    ).toEqual(NONE);
  });

  it.each([
    ["teacher-year", 1],
    ["teacher-year", 2],
    ["school-year", 3],
    ["teacher-composite", 4],
  ])("from our own %s", (model, seed) => {
    const { panel } = simulateDistrict({ seed, years: 6, coTeaching: 0.3 });
    const run = runModel(model, panel);
    expect(listFindingCounts(runStudy("coherence", { panel, runs: [run] }).result)).toEqual(NONE);
    expect(checkMultiYearRatings(run.result)).toMatchObject([
      { ran: true, findings: 0 },
      { ran: true, findings: 0 },
    ]);
  });
});

describe("finds, and lists the units of", () => {
  const isPlantedGroup = ({ year, grade }: RatingRow) => year === 2011 && grade === 5;
  const listUnitIds = (result: ReturnType<typeof runCoherenceStudy>, check: number) =>
    result.checks[check].units.map(({ unitId }) => unitId).sort();

  it("percentiles that are concentrated in the middle", () => {
    const rows = simulateVendorRatings();
    for (const row of rows.filter(isPlantedGroup)) row.percentile = Math.round(50 + 70 * row.estimate);
    const result = runCoherenceStudy(rows);
    expect(listFindingCounts(result)).toEqual([1, 0, 0, 0, 0]);
    expect(result.percentileGroups.filter(({ uniform }) => !uniform)).toMatchObject([
      { year: 2011, grade: 5, units: 200 },
    ]);
    expect(result.checks[0].units).toHaveLength(200);
  });

  it("a group with both 0 and 100", () => {
    const rows = simulateVendorRatings();
    const top = rows.filter(isPlantedGroup).find(({ percentile }) => percentile === 99)!;
    top.percentile = 100;
    const result = runCoherenceStudy(rows);
    expect(listFindingCounts(result)).toEqual([0, 1, 0, 0, 0]);
    expect(listUnitIds(result, 1)).toContain(`U${top.unit}`);
  });

  it("ratings that move the wrong way, and intervals that widen", () => {
    const rows = simulateVendorRatings();
    const getLastTwoYears = (unit: number) => rows.filter((row) => row.unit === unit).slice(-2);
    for (const [before, after] of [3, 40, 77].map(getLastTwoYears))
      after.multiYearEstimate = 2 * before.multiYearEstimate - after.multiYearEstimate;
    for (const [before, after] of [5, 6].map(getLastTwoYears)) after.multiYearSe = 1.01 * before.multiYearSe;
    const result = runCoherenceStudy(rows);
    expect(listFindingCounts(result)).toEqual([0, 0, 3, 2, 0]);
    expect([listUnitIds(result, 2), listUnitIds(result, 3)]).toEqual([
      ["U3", "U40", "U77"],
      ["U5", "U6"],
    ]);
  });

  it.each([
    [2013, 2],
    [2011, 3],
    [2010, 0.3],
  ])("the year %i counted %d times", (planted, times) => {
    const result = runCoherenceStudy(
      simulateVendorRatings({ boost: (year) => (year === planted ? times : 1) }),
    );
    expect(listFindingCounts(result)).toEqual([0, 0, 0, 0, 1]);
    expect(new Set(result.yearWeights.filter(({ outOfLine }) => outOfLine).map(({ year }) => year))).toEqual(
      new Set([planted]),
    );
  });
});

it("rejects two runs, so that neither can seem to have passed unchecked", () => {
  const { panel } = simulateDistrict({ schools: 3, years: 3 });
  const run = runModel("teacher-year", panel);
  expect(() => runStudy("coherence", { panel, runs: [run, run] })).toThrow(/one run at a time/);
});

it("reports a check whose columns are absent as not run", () => {
  const result = runCoherenceStudy(
    simulateVendorRatings().map(({ unit, year, estimate, multiYearEstimate }) => ({
      unit,
      year,
      estimate,
      multiYearEstimate,
    })),
  );
  expect(listFindingCounts(result)).toEqual(["not run", "not run", 0, "not run", "not run"]);
  expect(result.meaning).toMatch(/Only 1 of the 5/);
});
