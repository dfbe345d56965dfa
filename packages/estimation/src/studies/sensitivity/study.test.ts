import { expect, it } from "vitest";
import { GROWTH_LEVELS, runModel, type ModelRun } from "../../models/index.ts";
import type { Factor } from "../../panel/index.ts";
import { simulateDistrict } from "../../simulate/index.ts";
import { computeCorrelation } from "../../statistics/index.ts";
import { runStudy } from "../registry.ts";
import { expectNear, listMissingParts } from "../testing/expect.ts";

const { panel } = simulateDistrict({ schools: 25, years: 4, coTeaching: 0 });
const annual = runModel("teacher-year", panel);

it("compares runs as a naive match of their estimates does", () => {
  const runs = [annual, runModel("teacher-year", panel, { subject: "reading" })];
  const { pairs, dependentUnits, dependentShare } = runStudy(
    "sensitivity",
    { panel, runs },
    { year: 2025, levelSteps: 2 },
  ).result;
  const selectYearEstimates = ({ result }: ModelRun) =>
    result.estimates.filter(({ span, year }) => span === "year" && year === 2025);
  const [math, reading] = runs.map(selectYearEstimates);
  const computeRanks = (rows: typeof math) =>
    rows.map((row) => rows.filter(({ estimate }) => estimate! < row.estimate!).length);
  const steps = math.map(({ level }, i) =>
    Math.abs(GROWTH_LEVELS.indexOf(level!) - GROWTH_LEVELS.indexOf(reading[i].level!)),
  );
  const moved = math.filter((_, i) => steps[i] >= 2).map(({ unitId }) => unitId);
  expect(pairs[0].rankCorrelation).toMatchObject({
    value: expect.closeTo(computeCorrelation(computeRanks(math), computeRanks(reading)), 10),
    count: math.length,
  });
  expect(pairs[0].levelChanged.value).toBe(steps.filter(Boolean).length / math.length);
  expect(dependentUnits.map(({ unitId }) => unitId).sort()).toEqual(moved.sort());
  expect(dependentShare?.value).toBe(moved.length / math.length);
});

it("finds no dependence between a run and itself", () => {
  const { pairs, dependentUnits } = runStudy("sensitivity", { panel, runs: [annual, annual] }).result;
  expect(pairs[0].rankCorrelation.value).toBeCloseTo(1, 12);
  expect(dependentUnits).toEqual([]);
});

it("shows that ratings follow poverty when the model omits it", () => {
  const { scores } = panel;
  const { codes } = scores.attributes.get("frl") as Factor;
  const score = scores.score.map((value, row) => value - 12 * codes[row] * (scores.grade[row] - 3));
  const { runs } = runStudy("sensitivity", {
    panel: { ...panel, scores: { ...scores, score } },
    runs: [],
  }).result;
  expect(runs.map(({ label }) => label)).toEqual([
    "teacher-year in math",
    expect.stringMatching(/removeCovariates.*frl/),
    "teacher-hlm in math",
    "teacher-percentile in math",
    "teacher-layered in math",
  ]);
  expect(runs[1].poverty!.upper).toBeLessThan(runs[0].poverty!.value - 0.1);
  expect(runs[1].intake!.value).toBeGreaterThan(runs[0].intake!.value);
  expectNear(runs[2].poverty?.value, 0, 0.1);
});

it("gives the results with and without the correction for test error", () => {
  const uncorrected = runModel("teacher-year", panel, { correctTestError: false });
  const hlm = runModel("teacher-hlm", panel);
  const { correction } = runStudy("sensitivity", { panel, runs: [hlm, annual] }).result;
  const { runs, pairs } = runStudy("sensitivity", { panel, runs: [annual, uncorrected] }).result;
  expect(correction).toEqual({
    run: 2,
    corrected: { intake: runs[0].intake, poverty: runs[0].poverty, fairness: annual.result.summary.fairness },
    uncorrected: {
      intake: runs[1].intake,
      poverty: runs[1].poverty,
      fairness: uncorrected.result.summary.fairness,
    },
    rankCorrelation: pairs[0].rankCorrelation,
    levelChanged: pairs[0].levelChanged,
  });
  expect(correction!.uncorrected.intake!.value).toBeGreaterThan(correction!.corrected.intake!.value + 0.05);
  expect(listMissingParts(runStudy("sensitivity", { panel, runs: [hlm, hlm] }).result)).toEqual([
    "correction",
  ]);
  expect(
    runStudy("sensitivity", { panel, runs: [annual, hlm] }, { compareCorrection: false }).result.correction,
  ).toBeNull();
});

it("finds the one test that has a ceiling", () => {
  const { scores } = panel;
  const isCapped = (row: number) =>
    scores.year[row] === 2025 && scores.grade[row] === 4 && scores.subject[row] === 0;
  const score = scores.score.map((value, row) => (isCapped(row) ? Math.min(value, 480) : value));
  const taken = [...score].filter((value, row) => isCapped(row) && !Number.isNaN(value));
  const input = { panel: { ...panel, scores: { ...scores, score, attributes: new Map() } }, runs: [] };
  const { result } = runStudy("sensitivity", input, { unit: "school" });
  expect(result.ceilings.filter(({ hasCeiling }) => hasCeiling)).toMatchObject([
    {
      year: 2025,
      grade: 4,
      topScore: 480,
      shareAtTop: { value: taken.filter((value) => value === 480).length / taken.length },
    },
  ]);
  expect(result.ceilings.filter(({ skewness }) => skewness.upper < -0.4)).toHaveLength(1);
  expect(listMissingParts(result)).toEqual(["runs.poverty"]);
});

it("rejects a request to compare teachers with schools", () => {
  expect(() => runStudy("sensitivity", { panel, runs: [annual, runModel("school-year", panel)] })).toThrow(
    /cannot be compared/,
  );
});
