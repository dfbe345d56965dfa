import { describe, expect, it } from "vitest";
import { computeCovariance, computeVariance, Z_95 } from "../statistics/index.ts";
import type { Estimate, Span } from "../results/result.ts";
import { runModel } from "./run.ts";
import { filterBySpan } from "../testing/expect.ts";
import { averageValues, groupItems } from "../testing/naive.ts";
import { buildPanel } from "../testing/panels.ts";
import { POINTS_PER_SD, simulateScores } from "../testing/simulate-scores.ts";

type Truth = ReturnType<typeof simulateScores>["truth"];
type TruthGetter = (truth: Truth, row: Estimate) => number | undefined;

const getPersistentEffect: TruthGetter = (truth, { unitId }) => truth.lasting.get(unitId);
const getYearlyEffect: TruthGetter = (truth, { unitId, year }) => truth.yearly.get(`${unitId} ${year}`);
const getRealisedEffect: TruthGetter = (truth, { unitId, year }) => truth.taught.get(`${unitId} ${year}`);
const getGradeEffect: TruthGetter = (truth, { unitId, year, grade }) =>
  truth.taught.get(`${unitId} ${year} ${grade}`);
const getMeanGradeEffect: TruthGetter = (truth, row) =>
  averageValues([4, 5].map((grade) => getGradeEffect(truth, { ...row, grade })!));
const getCohortEffect: TruthGetter = (truth, row) => getGradeEffect(truth, { ...row, grade: 5 });

const SCHOOLS = {
  schools: 250,
  years: 5,
  teachersPerGrade: 1,
  classSize: 20,
  teacher: 0,
  class: 0,
  school: 0.03,
  schoolCohort: 0.01,
};
const SCENARIOS = {
  teachers: { schools: 100, years: 5, turnover: 0.1 },
  coTeaching: { schools: 100, years: 3, coTeaching: 0.1, classSize: 20 },
  drifting: { schools: 100, years: 6, classesPerTeacher: 2, classSize: 10, teacher: 0.02, drift: 0.02 },
  schools: SCHOOLS,
  cohorts: { ...SCHOOLS, otherSubject: 0 },
  testError: { ...SCHOOLS, years: 3, intake: 0.5, testError: 0.3 },
};
let latest:
  { world: string; districts: { truth: Truth; panel: ReturnType<typeof buildPanel> }[] } | undefined;

function loadDistricts(scenario: keyof typeof SCENARIOS) {
  if (latest?.world === scenario) return latest.districts;
  const simulated = [1, 2].map((seed) => simulateScores({ ...SCENARIOS[scenario], seed }));
  latest = {
    world: scenario,
    districts: simulated.map(({ rows, truth }) => ({ truth, panel: buildPanel(rows) })),
  };
  return latest.districts;
}

/** Estimates with their true values, which are centred and scaled as the estimates are. */
function pairWithTruth(model: string, span: Span, scenario: keyof typeof SCENARIOS, getTruth: TruthGetter) {
  // These simulations state their test error as csem, or have none.
  const settings = model === "teacher-hlm" ? {} : { estimateTestError: false };
  return loadDistricts(scenario).flatMap(({ truth, panel }) =>
    groupItems(filterBySpan(runModel(model, panel, settings), span), ({ year, grade }) => [
      year,
      grade,
    ]).flatMap((peers) => {
      const centre = averageValues(peers.map((row) => getTruth(truth, row)!));
      return peers.map((row) => {
        const testSd = row.scalePoints === null ? POINTS_PER_SD : row.scalePoints / row.estimate!;
        return { ...row, truth: ((getTruth(truth, row)! - centre) * POINTS_PER_SD) / testSd };
      });
    }),
  );
}

const computeShare = <Item>(items: readonly Item[], predicate: (item: Item) => boolean) =>
  items.filter(predicate).length / items.length;

describe("in simulations with known effects", () => {
  it.each<[string, Span, keyof typeof SCENARIOS, TruthGetter]>([
    ["teacher-hlm", "all", "teachers", getPersistentEffect],
    ["teacher-year", "year", "teachers", getRealisedEffect],
    ["teacher-year", "to-date", "teachers", getPersistentEffect],
    ["teacher-composite", "year", "teachers", getRealisedEffect],
    ["teacher-composite", "to-date", "teachers", getPersistentEffect],
    ["teacher-year", "year", "coTeaching", getRealisedEffect],
    ["teacher-drift", "year", "drifting", getYearlyEffect],
    ["school-year", "year", "schools", getGradeEffect],
    ["school-year", "to-date", "schools", getPersistentEffect],
    ["school-composite", "year", "schools", getMeanGradeEffect],
    ["school-cohort", "year", "cohorts", getCohortEffect],
    ["school-cohort", "all", "cohorts", getPersistentEffect],
    ["school-year", "year", "testError", getGradeEffect],
  ])(
    "%s (%s, %s) has intervals that cover about 95 in 100 of them, and a slope near 1",
    (model, span, scenario, getTruth) => {
      const rows = pairWithTruth(model, span, scenario, getTruth);
      const [estimates, truths] = [rows.map(({ estimate }) => estimate!), rows.map(({ truth }) => truth)];
      const covered = computeShare(rows, ({ lower, upper, truth }) => lower! <= truth && truth <= upper!);
      const slope = computeCovariance(estimates, truths) / computeVariance(estimates);
      expect(Math.abs(covered - 0.95)).toBeLessThan(0.025);
      expect(Math.abs(slope - 1)).toBeLessThan(0.08);
    },
  );

  it("unshrunk intervals, rank intervals and probabilities hold too", () => {
    const rows = pairWithTruth("teacher-year", "year", "teachers", getRealisedEffect);
    const covered = computeShare(rows, ({ raw, rawSe, truth }) => Math.abs(raw! - truth) < Z_95 * rawSe!);
    const ranked = groupItems(rows.slice(0, rows.length / 2), ({ year, grade }) => [year, grade]).flatMap(
      (peers) =>
        peers.map((row) => ({
          ...row,
          rank: Math.floor(100 * computeShare(peers, ({ truth }) => truth < row.truth)) + 1,
        })),
    );
    const rankCovered = computeShare(
      ranked,
      ({ percentileLower, percentileUpper, rank }) => percentileLower! <= rank && rank <= percentileUpper!,
    );
    expect(Math.abs(covered - 0.95)).toBeLessThan(0.025);
    expect(Math.abs(rankCovered - 0.95)).toBeLessThan(0.025);
    for (const band of groupItems(rows, (row) => Math.floor(4 * row.probabilityAboveAverage!)))
      expect(computeShare(band, ({ truth }) => truth > 0)).toBeCloseTo(
        averageValues(band.map((row) => row.probabilityAboveAverage!)),
        1,
      );
  });
});
