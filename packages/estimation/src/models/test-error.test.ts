import { describe, expect, it } from "vitest";
import { computeCovariance, computeMean, computeVariance } from "../statistics/index.ts";
import { explainEstimate } from "./explain/explain.ts";
import { computeGrowthByGroup } from "./explain/group-growth.ts";
import type { Estimate } from "../results/result.ts";
import { fitModel, runModel } from "./run.ts";
import { simulateUnequalState } from "../testing/unequal-state.ts";

type State = ReturnType<typeof simulateUnequalState>;

const SUBJECTS = ["math", "reading"];
const ANNUAL_MODELS = ["teacher-year", "school-year"];
const MAX_GAP = 0.015;

function getTruth(state: State, model: string, subject: string, { unit, year, grade }: Estimate) {
  if (model.startsWith("teacher")) return state.getTeacherEffect(unit, subject, year!);
  if (grade !== null) return state.getGradeEffect(unit, subject, year!, grade);
  return (
    (state.getGradeEffect(unit, subject, year! - 1, 4) + state.getGradeEffect(unit, subject, year!, 5)) / 2
  );
}

/** Compares a model's yearly estimates with the truth, which is centred and scaled as they are. */
function measureAccuracy(state: State, model: string, subject: string, settings = {}) {
  const { estimates } = runModel(model, state.panel, { subject, ...settings }).result;
  const yearly = estimates.filter(({ span }) => span === "year");
  const rows = [...Map.groupBy(yearly, ({ year, grade }) => `${year} ${grade}`).values()].flatMap((peers) => {
    const truths = peers.map((row) => getTruth(state, model, subject, row));
    const centre = computeMean(truths);
    return peers.map((row, i) => ({
      ...row,
      truth: ((truths[i] - centre) * row.estimate!) / row.scalePoints!,
      wealth: state.wealth[model.startsWith("teacher") ? state.getSchool(row.unit) : row.unit],
    }));
  });
  rows.sort((a, b) => a.wealth - b.wealth);
  const fifth = Math.floor(rows.length / 5);
  const computeGap = (getValue: (row: (typeof rows)[number]) => number) =>
    computeMean(rows.slice(-fifth).map(getValue)) - computeMean(rows.slice(0, fifth).map(getValue));
  const shown = rows.map(({ estimate }) => estimate!);
  return {
    gap: computeGap(({ estimate, truth }) => estimate! - truth),
    rawGap: computeGap(({ raw, truth }) => raw! - truth),
    trueGap: computeGap(({ truth }) => truth),
    coverage: computeMean(rows.map(({ lower, upper, truth }) => Number(lower! <= truth && truth <= upper!))),
    slope:
      computeCovariance(
        shown,
        rows.map(({ truth }) => truth),
      ) / computeVariance(shown),
  };
}

describe("on noisy tests without csem", () => {
  const state = simulateUnequalState();
  const models = [...ANNUAL_MODELS, "teacher-drift", "school-cohort"];

  it.each(models.flatMap((model) => SUBJECTS.map((subject) => [model, subject])))(
    "%s does not credit intake in %s",
    (model, subject) => {
      const { gap, coverage, slope } = measureAccuracy(state, model, subject);
      const uncorrected = measureAccuracy(state, model, subject, { correctTestError: false });
      expect(Math.abs(gap)).toBeLessThan(MAX_GAP);
      expect(uncorrected.gap).toBeGreaterThan(MAX_GAP);
      expect(Math.abs(coverage - 0.95)).toBeLessThan(0.02);
      expect(Math.abs(slope - 1)).toBeLessThan(0.07);
    },
  );
});

describe("the annual models", () => {
  const cases = ANNUAL_MODELS.flatMap((model) => SUBJECTS.map((subject) => [model, subject]));

  it.each([0.8, 0.95])("do not credit intake at a test reliability of %f", (reliability) => {
    const state = simulateUnequalState({ reliability, yearCount: 4, seed: 2 });
    for (const [model, subject] of cases) {
      expect(Math.abs(measureAccuracy(state, model, subject).gap)).toBeLessThan(MAX_GAP);
    }
  });

  it("keep a true gap between the teachers of rich and poor schools", () => {
    const state = simulateUnequalState({ effectPerWealth: 0.03, yearCount: 4, seed: 3 });
    for (const [model, subject] of cases) {
      const { rawGap, trueGap } = measureAccuracy(state, model, subject);
      expect(trueGap).toBeGreaterThan(0.06);
      expect(Math.abs(rawGap)).toBeLessThan(MAX_GAP);
    }
  });

  it("fall back on the assumed reliability with two years of data, under a label", () => {
    const state = simulateUnequalState({ yearCount: 2, seed: 4 });
    const { labels, testErrors } = runModel("school-year", state.panel).result.summary;
    expect(labels).toEqual(["assumed test reliability"]);
    expect(testErrors.map(({ source, variance }) => [source, variance])).toEqual(
      Array(4).fill(["assumed", 0.1]),
    );
    const [corrected, uncorrected] = [true, false].map(
      (correctTestError) => measureAccuracy(state, "school-year", "math", { correctTestError }).gap,
    );
    expect(Math.abs(corrected)).toBeLessThan(uncorrected / 3);
  });
});

describe("classes that are formed from the observed prior score", () => {
  const state = simulateUnequalState({ tracksByObservedScore: true, yearCount: 4, seed: 5 });

  it.each([
    ["teacher-year", "math"],
    ["teacher-year", "reading"],
    ["teacher-drift", "math"],
  ])("are detected by %s in %s, whose estimates stay accurate", (model, subject) => {
    const { gap, coverage, slope } = measureAccuracy(state, model, subject);
    expect(Math.abs(gap)).toBeLessThan(MAX_GAP);
    expect(Math.abs(coverage - 0.95)).toBeLessThan(0.03);
    expect(Math.abs(slope - 1)).toBeLessThan(0.1);
  });

  it("are named in a note, and would otherwise be overcorrected", () => {
    expect(runModel("teacher-year", state.panel).result.summary.notes.join()).toContain(
      "Classes were formed from the prior score",
    );
    expect(measureAccuracy(state, "teacher-year", "math", { detectScoreTracking: false }).slope).toBeLessThan(
      0.5,
    );
  });
});

describe("a test's error", () => {
  const { panel, errorSd } = simulateUnequalState({ schoolCount: 100, yearCount: 4, seed: 6 });
  const listSources = (settings: object, input = panel) => [
    ...new Set(
      runModel("school-year", input, settings).result.summary.testErrors.map(
        ({ subject, grade, source }) => `${subject} ${grade} ${source}`,
      ),
    ),
  ];

  it("is estimated near its true value, and is the same whichever model or subject asks", () => {
    const { testErrors } = runModel("school-year", panel).result.summary;
    for (const test of testErrors)
      expect(test.variance).toBeCloseTo(errorSd ** 2 / computeVariance(panel.scores.score), 1.5);
    const { summary } = runModel("school-cohort", panel, { subject: "reading" }).result;
    for (const test of summary.testErrors) expect(testErrors).toContainEqual(test);
  });

  it("comes from the first source that exists", () => {
    const testReliabilities = [{ subject: "reading", grade: 4, reliability: 0.9 }];
    const csem = Float64Array.from(panel.scores.score, (_, row) =>
      panel.scores.subject[row] === 1 && row % 3 > 0 ? errorSd : NaN,
    );
    expect(listSources({ testReliabilities }, { ...panel, scores: { ...panel.scores, csem } })).toEqual([
      "math 3 nearest-grade",
      "reading 3 csem",
      "math 4 estimated",
      "reading 4 stated",
    ]);
    expect(listSources({ testReliabilities, estimateTestError: false })).toEqual([
      "math 3 none",
      "reading 3 none",
      "math 4 none",
      "reading 4 stated",
    ]);
    expect(listSources({ testReliabilities, correctTestError: false })).toEqual([]);
  });

  it.each(["teacher-year", "school-composite", "teacher-drift", "school-cohort"])(
    "is in the lineage of %s, whose explanations still add up",
    (model) => {
      const fitted = fitModel(model, panel);
      const step = fitted.run.lineage.find(({ name }) => name === "test-error");
      expect(step?.details.map(({ value }) => value)).toContainEqual(
        expect.stringMatching(/^0\.\d{4} \(estimated\)$/),
      );
      for (const estimate of [fitted.run.result.estimates[0], fitted.run.result.estimates.at(-1)!]) {
        const { counted } = explainEstimate(fitted, estimate);
        expect(counted.reduce((sum, { contribution }) => sum + contribution, 0)).toBeCloseTo(
          estimate.estimate!,
          10,
        );
      }
    },
  );

  it("does not pass for faster growth of the students with low prior scores", () => {
    const groups = computeGrowthByGroup(fitModel("school-year", panel));
    const [lowest, highest] = ["lowest third", "highest third"].map((name) =>
      computeMean(groups.filter(({ group }) => group === name).map(({ growth }) => growth)),
    );
    expect(Math.abs(lowest - highest)).toBeLessThan(0.04);
  });
});
