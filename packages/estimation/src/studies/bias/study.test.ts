import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { runModel } from "../../models/index.ts";
import type { Factor, Panel } from "../../panel/index.ts";
import { simulateDistrict } from "../../simulate/index.ts";
import { computeCovariance, Random, computeVariance } from "../../statistics/index.ts";
import { fitLine } from "../common/slope.ts";
import { runStudy } from "../registry.ts";
import { coversValue, expectNear, listMissingParts } from "../testing/expect.ts";

/** Settings under which teachers' effects are the only persistent component. */
const CLEAN = {
  schools: 150,
  years: 6,
  schoolVariance: 0,
  noviceGap: 0,
  coTeaching: 0,
  testError: 0.1,
  transfers: 0.3,
};
const runBiasStudy = (panel: Panel, settings = {}) => runStudy("bias", { panel, runs: [] }, settings).result;

describe("a clean panel", () => {
  const { panel } = simulateDistrict(CLEAN);

  it("passes every test", () => {
    const { verdict, forecast, switching, switchingGrowth, balance, lagged, missing } = runBiasStudy(panel);
    expect({ verdict, missing }).toEqual({ verdict: "no-bias-found", missing: [] });
    for (const test of [forecast!, switching!, switchingGrowth!]) expectNear(test.slope, 1, 2.5 * test.se);
    for (const test of [balance!.predictedScore, lagged!.plain, lagged!.adjusted, lagged!.leaveThreeOut!])
      expectNear(test.slope, 0, 2.5 * test.se);
    expect(lagged!.teacherEffectsWithinSchool!.p).toBeGreaterThan(0.01);
  });

  it("fails the plain lagged test once a school's grades share a shock each year, but not the two corrected tests", () => {
    const { scores } = panel;
    const random = new Random(1);
    const shocks = Array.from({ length: CLEAN.schools * CLEAN.years }, () => random.drawNormal(4));
    // A shock to learning stays in a student's later scores.
    let carried = 0;
    const score = scores.score.map((value, row) => {
      if (scores.student[row] !== scores.student[row - 1]) carried = 0;
      if (scores.subject[row] === 0)
        carried += shocks[scores.school[row] * CLEAN.years + (scores.year[row] % CLEAN.years)];
      return value + carried;
    });
    const { lagged, forecast } = runBiasStudy({ ...panel, scores: { ...scores, score } });
    expect(coversValue(forecast!, 1)).toBe(true);
    expect(lagged!.plain.lower).toBeGreaterThan(0.05);
    for (const test of [lagged!.adjusted, lagged!.leaveThreeOut!]) expectNear(test.slope, 0, 2.5 * test.se);
  });
});

it("finds planted sorting, which the forecast test alone cannot see", () => {
  const { verdict, forecast, switching, balance, lagged } = runBiasStudy(
    simulateDistrict({ ...CLEAN, sorting: 0.9 }).panel,
  );
  expect(verdict).toBe("biased");
  expectNear(forecast?.slope, 1, 0.05);
  expect(switching!.upper).toBeLessThan(0.85);
  expect(balance!.predictedScore.lower).toBeGreaterThan(0);
  expect(
    balance!.covariates.find(({ term }) => term === "parent_education=college")!.balance.lower,
  ).toBeGreaterThan(0.2);
  expect(lagged!.adjusted.lower).toBeGreaterThan(0.2);
  expect(lagged!.teacherEffectsWithinSchool!.p).toBeLessThan(1e-6);
});

describe("a small district", () => {
  const { panel } = simulateDistrict({ schools: 12, years: 5 });

  it("is inconclusive, and takes its sample settings from the input run", () => {
    const run = runModel("teacher-year", panel, { subject: "reading", removeCovariates: ["frl"] });
    const { result, lineage } = runStudy("bias", { panel, runs: [run] });
    expect(result).toMatchObject({ subject: "reading", verdict: "inconclusive" });
    expect(JSON.stringify(lineage.find(({ name }) => name === "prior-scores"))).not.toMatch(/frl/);
  });

  it("tests balance on any column, and names one that is absent", () => {
    const attributes = new Map(panel.scores.attributes).set(
      "bus",
      panel.scores.attributes.get("gender") as Factor,
    );
    attributes.delete("gender");
    const renamed = runBiasStudy(
      { ...panel, scores: { ...panel.scores, attributes } },
      { leftOut: ["bus"] },
    ).balance!;
    expect(renamed.predictedScore.slope).toBeCloseTo(
      runBiasStudy(panel, { leftOut: ["gender"] }).balance!.predictedScore.slope,
      10,
    );
    expect(() => runBiasStudy(panel, { leftOut: ["bus"] })).toThrow(/no column "bus"/);
  });
});

it.each([
  [{ years: 2 }, ["balance", "forecast", "lagged", "switching"]],
  [{ years: 3 }, ["lagged.leaveThreeOut", "switching"]],
  [{ years: 5, grades: 2 }, ["lagged"]],
])("says which parts %o cannot support", (settings, parts) => {
  expect(listMissingParts(runBiasStudy(simulateDistrict({ schools: 15, ...settings }).panel))).toEqual(parts);
});

it("fits lines and jackknifes clusters as refitting without each does", async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 3, max: 9 }), (seed, clusters) => {
      const random = new Random(seed);
      const points = Array.from({ length: 30 }, (_, i) => ({
        x: random.drawNormal(),
        y: random.drawNormal(),
        cluster: 2 * (i % clusters),
        weight: 1 + random.drawInteger(3),
      }));
      const refit = (without: number) => {
        const copies = points
          .filter(({ cluster }) => cluster !== without)
          .flatMap((point) => Array<typeof point>(point.weight).fill(point));
        return (
          computeCovariance(
            copies.map(({ x }) => x),
            copies.map(({ y }) => y),
          ) / computeVariance(copies.map(({ x }) => x))
        );
      };
      const squares = Array.from({ length: clusters }, (_, i) => (refit(2 * i) - refit(-1)) ** 2).reduce(
        (a, b) => a + b,
      );
      const [x, y, cluster, weight] = (["x", "y", "cluster", "weight"] as const).map((key) =>
        points.map((point) => point[key]),
      );
      expect(fitLine({ x, y, cluster, weight })).toMatchObject({
        slope: expect.closeTo(refit(-1), 9),
        se: expect.closeTo(Math.sqrt((squares * (clusters - 1)) / clusters), 9),
        clusters,
      });
    }),
    { seed: 1 },
  );
});
