import { describe, expect, it } from "vitest";
import { NO_GRADE, type Panel } from "../../panel/index.ts";
import { simulateDistrict } from "../../simulate/index.ts";
import { Random, Z_95 } from "../../statistics/index.ts";
import { runStudy } from "../../studies/index.ts";
import { countExclusions, filterBySpan } from "../../testing/expect.ts";
import { averageValues, sumValues } from "../../testing/naive.ts";
import { simulateUnequalState } from "../../testing/unequal-state.ts";
import { explainEstimate } from "../explain/explain.ts";
import { fitModel, runModel } from "../run.ts";

const { panel } = simulateDistrict({ schools: 8, years: 5, courses: 2, absence: 0.08, schoolVariance: 0.03 });

/** Sets the scores of the rows that match `predicate` to NaN. */
function removeScores(source: Panel, predicate: (row: number) => boolean): Panel {
  const score = source.scores.score.map((value, row) => (predicate(row) ? NaN : value));
  return { ...source, scores: { ...source.scores, score } };
}

describe("with a fifth of earlier scores missing at random", () => {
  // Grade 5 math becomes an end-of-course test and grade 5 reading becomes science, each with a skill of its own.
  const COURSE_SKILL_SD = 0.4;
  const state = simulateUnequalState({ schoolCount: 400, yearCount: 5 });
  const { scores, ids } = state.panel;
  const random = new Random(2);
  const subjects = ["algebra", "math", "reading", "science"];
  const subject = scores.subject.map((code, row) => (scores.grade[row] === 5 ? 3 * code : code + 1));
  const grade = scores.grade.map((value, row) => (subject[row] === 0 ? NO_GRADE : value));
  const score = scores.score.map((value, row) => {
    if (scores.grade[row] === 5) return value + random.drawNormal(COURSE_SKILL_SD);
    return random.drawBoolean(0.2) ? NaN : value;
  });
  const courses = { ...state.panel, ids: { ...ids, subjects }, scores: { ...scores, subject, grade, score } };

  it.each([
    ["algebra", "teacher", "math"],
    ["science", "teacher", "reading"],
    ["algebra", "school", "math"],
    ["science", "school", "reading"],
  ])("%s intervals of each %s cover the truth, with no gap by wealth", (course, unitKind, source) => {
    const isTeacher = unitKind === "teacher";
    const run = runModel(`${unitKind}-year`, courses, { subject: course });
    const rows = filterBySpan(run, "year").map(({ unit, year, estimate, se, scalePoints, schools }) => {
      const truth = isTeacher
        ? state.getTeacherEffect(unit, source, year!)
        : state.getGradeEffect(unit, source, year!, 5);
      const testSd = scalePoints! / estimate!;
      return { error: estimate! - truth / testSd, se: se!, wealth: state.wealth[schools[0]] };
    });
    const coverage = averageValues(rows.map(({ error, se }) => Number(Math.abs(error) < Z_95 * se)));
    const errors = rows.sort((a, b) => a.wealth - b.wealth).map(({ error }) => error);
    const fifth = Math.floor(errors.length / 5);
    const gap = averageValues(errors.slice(-fifth)) - averageValues(errors.slice(0, fifth));
    expect(coverage).toBeGreaterThan(0.93);
    expect(coverage).toBeLessThan(0.97);
    expect(Math.abs(gap)).toBeLessThan(0.02);
  });
});

describe("priorScores", () => {
  it("auto gives the previous-year results in a subject that is tested every year", () => {
    const [auto, previous] = ["auto", "previous-year"].map((priorScores) =>
      runModel("teacher-year", panel, { priorScores }),
    );
    expect(auto.result).toEqual(previous.result);
    expect(auto.rows).toEqual(previous.rows);
  });

  it("all counts students who missed last year's test", () => {
    const fitted = fitModel("school-year", panel, { priorScores: "all" });
    const estimate = filterBySpan(fitted.run, "year").at(-1)!;
    const withGap = explainEstimate(fitted, estimate).counted.filter(
      ({ priors }) => !priors.some(({ subject, grade }) => subject === "math" && grade === 4),
    );
    expect(withGap.length).toBeGreaterThan(0);
    expect(countExclusions(fitted.run)).toHaveProperty("too few earlier scores");
  });

  it("previous-year cannot rate science", () => {
    expect(() =>
      runModel("school-year", panel, { subject: "science", priorScores: "previous-year" }),
    ).toThrow("Every science score was excluded");
  });

  it("bridges a skipped year only with twoYearGrowth", () => {
    const skipped = removeScores(panel, (row) => panel.scores.year[row] === 2024);
    const [plain, bridged] = [false, true].map((twoYearGrowth) =>
      runModel("school-year", skipped, { subject: "algebra", twoYearGrowth }),
    );
    const listYears = (run: typeof plain) => [...new Set(filterBySpan(run, "year").map(({ year }) => year))];
    expect(listYears(plain)).toEqual([2023, 2026]);
    expect(plain.result.summary.notes.join()).toContain("Testing was skipped in 2024");
    expect(listYears(bridged)).toEqual([2023, 2025, 2026]);
    expect(bridged.result.summary.labels).toContain("two-year growth in 2025");
  });
});

it("explains an end-of-course estimate by each earlier score of its students", () => {
  const fitted = fitModel("teacher-year", panel, { subject: "algebra" });
  const estimate = filterBySpan(fitted.run, "year").at(-1)!;
  const { counted, leftOut } = explainEstimate(fitted, estimate);
  const { student, year, score, line } = panel.scores;
  expect(estimate.grade).toBeNull();
  expect(sumValues(counted.map(({ contribution }) => contribution))).toBeCloseTo(estimate.estimate!, 12);
  for (const item of counted) {
    const earlierLines = [...line].filter(
      (_, row) => student[row] === item.student && year[row] < estimate.year! && !Number.isNaN(score[row]),
    );
    expect(item.actual.grade).toBeNull();
    expect(item.priors.map(({ source }) => source.line).sort()).toEqual(earlierLines.sort());
  }
  expect(leftOut.filter(({ grade }) => grade !== null)).toEqual([]);
});

describe("a composite", () => {
  it("covers science and courses, and labels the rows that omit one", () => {
    const science = panel.ids.subjects.indexOf("science");
    const { school, subject, year } = panel.scores;
    let remaining = 3;
    const reduced = removeScores(
      panel,
      (row) => subject[row] === science && school[row] === 0 && year[row] === 2025 && remaining-- <= 0,
    );
    const fitted = fitModel("school-composite", reduced);
    const { estimates } = fitted.run.result;
    const labelled = estimates.filter(({ omittedSubjects }) => omittedSubjects !== null);
    expect(labelled.map((row) => [row.unit, row.span, row.year, row.omittedSubjects])).toEqual([
      [0, "year", 2025, "science"],
      [0, "to-date", 2025, "science"],
      [0, "to-date", 2026, "science"],
    ]);
    const subjects = new Set(explainEstimate(fitted, estimates[0]).parts.map((part) => part.subject));
    expect([...subjects]).toEqual(panel.ids.subjects);
  });
});

it.each(["stability", "coherence", "sensitivity", "tenure"])(
  "the %s study takes an end-of-course test",
  (name) => {
    const { result } = runStudy(name, { panel, runs: [] }, { subject: "algebra" });
    expect(JSON.stringify(result)).not.toContain(`"grade":${NO_GRADE}`);
  },
);
