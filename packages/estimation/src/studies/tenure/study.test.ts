import { inverse, Matrix } from "ml-matrix";
import { describe, expect, it } from "vitest";
import { runModel } from "../../models/index.ts";
import type { Factor, Numeric } from "../../panel/index.ts";
import { simulateDistrict } from "../../simulate/index.ts";
import { computeMean, Random } from "../../statistics/index.ts";
import { ClusteredFit } from "../common/regression.ts";
import { runStudy } from "../registry.ts";
import { expectNear, listMissingParts } from "../testing/expect.ts";
import { simulateCareers, simulateRatings, buildRatingsInput } from "../testing/ratings.ts";

describe("the expected gain", () => {
  const rows = simulateRatings({ persistent: 0.02, transient: 0.02, carry: 0.5, error: 0.012 }, 1000, 8, 1);
  const result = runStudy("tenure", buildRatingsInput(rows), { cut: 0.4, otherCuts: [0.1] }).result;
  const careers = simulateCareers(result.splits[0], 80_000, 13, 2);
  const rules = result.expected.filter(({ method }) => method === "minimum-distance");

  it.each([1, 2, 3].flatMap((window) => [0.1, 0.4].map((cut) => ({ window, cut }))))(
    "agrees with removing $cut of simulated teachers on $window years",
    ({ window, cut }) => {
      const rule = rules.find((item) => item.window === window && item.cut === cut)!;
      const createBottomFilter = (getValue: (career: (typeof careers)[number]) => number) => {
        const threshold = Float64Array.from(careers, getValue).sort()[cut * careers.length];
        return (career: (typeof careers)[number]) => getValue(career) < threshold;
      };
      const isRemoved = createBottomFilter(({ estimates }) => computeMean(estimates.slice(0, window)));
      const [removed, kept] = [careers.filter(isRemoved), careers.filter((career) => !isRemoved(career))];
      expect(rule.gains.map(({ years }) => years)).toEqual([1, 2, 3, 5, 10]);
      for (const { years, gain } of rule.gains) {
        const later = (teachers: typeof careers) =>
          computeMean(teachers.map(({ effects }) => effects[window - 1 + years]));
        expectNear(gain.value, later(kept) - later(careers), 0.002);
      }
      const computeShareAbove = (isBelow: ReturnType<typeof createBottomFilter>) =>
        1 - removed.filter(isBelow).length / removed.length;
      expectNear(
        rule.wronglyRemoved.value,
        computeShareAbove(createBottomFilter(({ lasting }) => lasting)),
        0.015,
      );
      expectNear(
        rule.wronglyRemovedInWindow.value,
        computeShareAbove(createBottomFilter(({ effects }) => computeMean(effects.slice(0, window)))),
        0.015,
      );
    },
  );

  it("runs on ratings alone, and says what needs scores", () => {
    expect(listMissingParts(result)).toEqual(["predictionErrors", "regressions", "replay", "robustness"]);
    expect(result.meaning).toMatch(/lowest 40% on 2-year/);
  });
});

describe("on a district", () => {
  const { panel } = simulateDistrict({
    schools: 40,
    years: 9,
    noviceGap: 0.25,
    turnover: 0.15,
    coTeaching: 0,
  });
  const run = runModel("teacher-year", panel);
  const { result } = runStudy("tenure", { panel, runs: [run] });
  const staff = panel.teacherYears!;
  const findRegression = (sample: string, predictors: string) =>
    [...result.regressions, ...result.robustness].find(
      (item) => item.sample === sample && item.predictors === predictors,
    )!;
  const findCoefficient = (sample: string, predictors: string, term: string) =>
    findRegression(sample, predictors).coefficients.find((item) => item.term === term)!;

  it("replays the rule as a naive pass over the teachers does", () => {
    const experience = (staff.attributes.get("experience") as Numeric).values;
    const tenured = (staff.attributes.get("tenured") as Factor).codes;
    const annual = new Map(
      run.result.estimates
        .filter(({ span }) => span === "year")
        .map((row) => [`${row.unit} ${row.year}`, row.raw!]),
    );
    const years = Array.from(staff.unit, (unit, row) => ({
      unit,
      row,
      raw: annual.get(`${unit} ${staff.year[row]}`) ?? NaN,
    })).filter(({ raw }) => !Number.isNaN(raw));
    const novices = years.filter(({ row }) => experience[row] < 2);
    const later = [...new Set(staff.unit)]
      .map((unit) => ({
        early: novices.filter((item) => item.unit === unit),
        after: years.find((item) => item.unit === unit && tenured[item.row]),
      }))
      .filter(({ early, after }) => early.length === 2 && after)
      .sort((a, b) => a.early[0].raw + a.early[1].raw - b.early[0].raw - b.early[1].raw)
      .map(({ after }) => after!.raw);
    const removed = Math.round(later.length / 4);
    const replaced = later.map((raw, i) =>
      i < removed ? computeMean(novices.map((novice) => novice.raw)) : raw,
    );
    const replayed = result.replay!.cuts.find(({ cut }) => cut === 0.25)!;
    expect(result.replay!.all.count).toBe(later.length);
    expect(replayed.gain.value).toBeCloseTo(computeMean(later.slice(removed)) - computeMean(later), 10);
    expect(replayed.gainWithReplacement.value).toBeCloseTo(computeMean(replaced) - computeMean(later), 10);
    expect(replayed.removedByBin.reduce((a, b) => a + b)).toBe(removed);
  });

  it("finds that experience and earlier estimates predict scores, and degrees do not", () => {
    expect(result.missing).toEqual([]);
    // Teachers with an estimate for last year are in their second year at least, and so half of the gap behind.
    const veterans = findCoefficient("all", "credentials", "experience=10+");
    expectNear(veterans.estimate, 0.125, 3 * veterans.se);
    const degree = findCoefficient("all", "credentials", "masters_degree=yes");
    expectNear(degree.estimate, 0, 3 * degree.se);
    expect(findRegression("all", "credentials").credentialsTest!.p).toBeLessThan(0.01);
    expect(findCoefficient("tenured", "both", "early math estimate").lower).toBeGreaterThan(0);
    for (const sample of ["all", "two-lags", "new-principal", "random-assignment"])
      expectNear(findCoefficient(sample, "both", "last year's math estimate").estimate, 0.115, 0.035);
    expect(result.predictionErrors).toMatchObject({ sample: "tenured", year: 2026 });
    expect(result.predictionErrors!.advantage.value).toBeGreaterThan(0);
  });

  it("describes exactly the students whom the run used", () => {
    const limited = runModel("teacher-year", panel, { maxStudents: 22 });
    const { descriptions } = runStudy("tenure", { panel, runs: [limited] }).result;
    expect(limited.rows.used).toBeLessThan(run.rows.used);
    expect(descriptions.find(({ group }) => group === "sample-students")!.mean.count).toBe(limited.rows.used);
  });

  it("draws each robustness sample at the size that was planted", () => {
    const computeShare = (sample: string) =>
      findRegression(sample, "both").students / findRegression("all", "both").students;
    expectNear(computeShare("new-principal"), 0.15, 0.05);
    expectNear(computeShare("random-assignment"), 0.95 ** 5, 0.08);
  });

  it("keeps few schools in the random-assignment sample when students are sorted", () => {
    const sorted = simulateDistrict({ schools: 20, years: 4, sorting: 1 }).panel;
    const { regressions, robustness } = runStudy("tenure", { panel: sorted, runs: [] }).result;
    const kept = robustness.find(({ sample }) => sample === "random-assignment")?.students ?? 0;
    expect(kept).toBeLessThan(0.3 * regressions[0].students);
  });

  it("gives the same replay where a novice's experience is counted as 1", () => {
    const values = (staff.attributes.get("experience") as Numeric).values.map((years) => years + 1);
    const attributes = new Map(staff.attributes).set("experience", { kind: "numeric", values });
    const input = { panel: { ...panel, teacherYears: { ...staff, attributes } }, runs: [run] };
    expect(runStudy("tenure", input).result.replay).toEqual(result.replay);
  });

  it("still uses earlier estimates without a teachers or schools file", () => {
    const bare = runStudy("tenure", {
      panel: { ...panel, teacherYears: undefined, schoolYears: undefined },
      runs: [run],
    }).result;
    expect(bare.regressions).toEqual([findRegression("all", "estimates")]);
    expect(bare.expected).toEqual(result.expected);
    expect(bare.missing).toContainEqual({
      part: "robustness",
      reason: expect.stringMatching(/principal_id/),
    });
  });
});

it("clusters errors and tests jointly as the textbook matrices do", () => {
  const random = new Random(1);
  const [n, k, groups] = [120, 3, 15];
  const clusters = new Int32Array(n).map((_, i) => i % groups);
  const [a, b, outcome] = [0, 1, 2].map(() =>
    new Float64Array(n).map((_, i) => random.drawNormal() + clusters[i] / 5),
  );
  const fit = new ClusteredFit({
    outcome,
    clusters,
    terms: [
      { name: "a", values: a },
      { name: "b", values: b },
    ],
  });

  const x = new Matrix(Array.from(a, (value, i) => [value, b[i], 1]));
  const bread = inverse(x.transpose().mmul(x));
  const beta = bread.mmul(x.transpose()).mmul(Matrix.columnVector([...outcome]));
  const residuals = Matrix.columnVector([...outcome]).sub(x.mmul(beta));
  const scores = Matrix.zeros(groups, n);
  clusters.forEach((cluster, i) => scores.set(cluster, i, residuals.get(i, 0)));
  const half = scores.mmul(x).mmul(bread);
  const covariance = half
    .transpose()
    .mmul(half)
    .mul(((groups / (groups - 1)) * (n - 1)) / (n - k))
    .subMatrix(0, 1, 0, 1);
  const slopes = beta.subMatrix(0, 1, 0, 0);
  expect(fit.combine((column) => column).se).toBeCloseTo(Math.sqrt(covariance.get(1, 1)), 10);
  expect(fit.testJointly([0, 1])).toMatchObject({
    f: expect.closeTo(slopes.transpose().mmul(inverse(covariance)).mmul(slopes).get(0, 0) / 2, 8),
    denominatorDf: groups - 1,
  });
});
