import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { runModel } from "../../models/index.ts";
import { simulateDistrict } from "../../simulate/index.ts";
import { computeCorrelation, Random } from "../../statistics/index.ts";
import { findStudy, runStudy } from "../registry.ts";
import { coversValue, expectNear, listMissingParts } from "../testing/expect.ts";
import { simulateCareers, simulateRatings, buildRatingsInput, type RatingRow } from "../testing/ratings.ts";

const PLANTED = { persistent: 0.02, transient: 0.02, carry: 0.4, error: 0.012 };
const runStabilityStudy = (rows: RatingRow[], settings = {}) =>
  runStudy("stability", buildRatingsInput(rows), { resamples: 100, ...settings }).result;

describe("the variance split", () => {
  it.each([
    PLANTED,
    { persistent: 0.005, transient: 0.03, carry: 0.65, error: 0.004 },
    { ...PLANTED, carry: 0 },
  ])("recovers %o from a panel with gaps", (planted) => {
    const random = new Random(2);
    const rows = simulateRatings(planted, 6000, 10, 1).filter(() => random.drawBoolean(0.8));
    const { components } = runStabilityStudy(rows, { windows: [1] });
    expectNear(components?.persistent, planted.persistent, 0.002);
    expectNear(components?.transient, planted.transient, 0.002);
    expectNear(components?.carry, planted.carry, 0.04);
    expect(components?.error).toBeCloseTo(planted.error, 10);
  });

  it("finds error from the lags' shape when there are no standard errors", () => {
    const rows = simulateRatings({ ...PLANTED, carry: 0.6 }, 8000, 10, 3).map((row) => ({
      ...row,
      se: undefined,
    }));
    const result = runStabilityStudy(rows, { windows: [1] });
    expect(result.components?.errorMeasured).toBe(false);
    expectNear(result.components?.error, PLANTED.error, 0.003);
    expectNear(result.components?.carry, 0.6, 0.08);
    expect(listMissingParts(result)).toEqual(expect.arrayContaining(["conservative", "liberal"]));
  });

  it("gives intervals that cover the truth about 95% of the time", () => {
    const results = Array.from({ length: 40 }, (_, seed) =>
      runStabilityStudy(simulateRatings(PLANTED, 250, 7, seed), { windows: [1], transitionLags: [] }),
    );
    const countCovered = (predicate: (result: (typeof results)[number]) => boolean) =>
      results.filter(predicate).length;
    expect(
      countCovered(({ components }) => coversValue(components!.persistentInterval, PLANTED.persistent)),
    ).toBeGreaterThan(33);
    expect(
      countCovered(({ components }) => coversValue(components!.carryInterval, PLANTED.carry)),
    ).toBeGreaterThan(33);
    expect(countCovered(({ correlations }) => coversValue(correlations[0], 0.028 / 0.052))).toBeGreaterThan(
      33,
    );
  });

  it("gives the reliabilities of simulated averages, with the liberal rule above the conservative", () => {
    const { components, conservative, liberal } = runStabilityStudy(simulateRatings(PLANTED, 5000, 9, 4));
    const careers = simulateCareers(PLANTED, 50_000, 3, 5);
    for (const { window, totalReliability, persistentReliability } of components!.windows) {
      const total = (values: number[]) => values.slice(0, window).reduce((a, b) => a + b);
      const estimates = careers.map((career) => total(career.estimates));
      expectNear(
        totalReliability.value,
        computeCorrelation(
          estimates,
          careers.map(({ effects }) => total(effects)),
        ) ** 2,
        0.015,
      );
      expectNear(
        persistentReliability.value,
        computeCorrelation(
          estimates,
          careers.map(({ lasting }) => lasting),
        ) ** 2,
        0.03,
      );
    }
    expect(conservative!.persistent).toBeLessThanOrEqual(liberal!.persistent);
    for (const rule of [conservative, liberal]) expectNear(rule?.persistent, PLANTED.persistent, 0.003);
  });
});

describe("correlations and transitions", () => {
  it("equal a naive pairing of windows with later years, in any pattern of gaps", async () => {
    await fc.assert(
      fc.property(fc.nat(), (seed) => {
        const random = new Random(seed);
        const rows = simulateRatings(PLANTED, 25, 6, seed).filter(() => random.drawBoolean(0.75));
        const getEstimate = (unit: number, year: number) =>
          rows.find((row) => row.unit === unit && row.year === year)?.estimate ?? NaN;
        const { correlations } = runStabilityStudy(rows);
        expect(correlations.length).toBeGreaterThan(4);
        for (const { window, lag, r, pairs } of correlations) {
          const naive = rows
            .map(({ unit, year, estimate }) => [
              [0, 1, 2]
                .slice(0, window)
                .reduce((total, back) => total + getEstimate(unit, year - lag - back), 0),
              estimate,
            ])
            .filter(([earlier]) => !Number.isNaN(earlier));
          expect(pairs).toBe(naive.length);
          expect(r).toBeCloseTo(
            computeCorrelation(
              naive.map(([x]) => x),
              naive.map(([, y]) => y),
            ),
            10,
          );
        }
      }),
      { numRuns: 15, seed: 1 },
    );
  });

  it("averages a unit's grades by students, and follows ranks across years and subjects", () => {
    const rows = Array.from({ length: 20 }, (_, unit) => [
      { unit, year: 2020, grade: 4, students: 30, estimate: unit + 7 * (unit % 3) },
      { unit, year: 2020, grade: 5, students: 10, estimate: unit - 21 * (unit % 3) },
      { unit, year: 2021, grade: 4, students: 20, estimate: 2 * unit },
      { unit, year: 2021, grade: 4, students: 20, estimate: -unit, subject: "reading" },
    ]).flat();
    const { correlations, betweenSubjects, transitions } = runStabilityStudy(rows);
    expect(correlations).toMatchObject([{ window: 1, lag: 1, pairs: 20, r: expect.closeTo(1) }]);
    expect(betweenSubjects[0]).toMatchObject({ subject: "reading", lag: 0, r: expect.closeTo(-1) });
    const moves = transitions.map(({ cells }) =>
      cells
        .filter(({ units }) => units === 4)
        .map(({ from, to }) => `${from}${to}`)
        .join(),
    );
    expect(moves).toEqual(["11,22,33,44,55", "15,24,33,42,51"]);
  });
});

describe("on scores", () => {
  const settings = {
    schools: 60,
    noviceGap: 0.2,
    classVariance: 0,
    schoolVariance: 0.01,
    coTeaching: 0,
    testError: 0.1,
  };
  const { panel } = simulateDistrict(settings);

  it("finds the novices' gap and the schools' share, with every part present", () => {
    const runs = [runModel("teacher-year", panel, { correctTestError: false })];
    const { experience, schoolShares, missing, unitKind } = runStudy("stability", { panel, runs }).result;
    const [novices, , settled] = experience.filter(({ kind }) => kind === "overall");
    expect({ missing, unitKind }).toEqual({ missing: [], unitKind: "teacher" });
    expectNear(settled.mean.value - novices.mean.value, 0.14, 0.04);
    expectNear(settled.sd.value, Math.sqrt(0.043), 0.03);
    expectNear(schoolShares?.between.value, 0.01 / 0.047, 0.08);
  });

  it("gives the same from a school run as from fitting one, and rejects runs that it cannot use", () => {
    const runs = [runModel("school-year", panel)];
    const { result } = runStudy("stability", { panel, runs });
    expect(result).toEqual(runStudy("stability", { panel, runs: [] }, { unit: "school" }).result);
    expect(result).toMatchObject({ unitKind: "school", units: 60, experience: [], missing: [] });
    expect(() => runStudy("stability", { panel, runs }, { subject: "reading" })).toThrow(
      /was given school-year in math/,
    );
    expect(() => runStudy("stability", { panel, runs: [runModel("teacher-drift", panel)] })).toThrow(
      /Use a teacher-year run/,
    );
  });
});

it("says what two years cannot support, and still correlates them", () => {
  const result = runStabilityStudy(simulateRatings(PLANTED, 100, 2, 1));
  expect(result.correlations).toHaveLength(1);
  expect(result.components).toBeNull();
  expect(result.missing).toContainEqual({ part: "components", reason: expect.stringMatching(/three years/) });
  expect(findStudy("stability").tables(result).at(-1)?.rows).toHaveLength(result.missing.length);
});
