import { expect, test } from "vitest";
import { NO_GRADE } from "../../panel/index.ts";
import {
  computeCorrelation,
  computeMean,
  computeNormalCdf,
  PercentileHistogram,
  Random,
} from "../../statistics/index.ts";
import { buildPanel, type Row } from "../../testing/panels.ts";
import { explainEstimate } from "../explain/explain.ts";
import { computeGrowthByGroup } from "../explain/group-growth.ts";
import { fitModel, runModel } from "../run.ts";

/** Cohorts whose score is 0.8 times last year's plus an innovation, so the true percentile is the innovation's. */
function simulateCohorts(studentCount: number, firstYears = [2020], gradeCount = 3) {
  const random = new Random(3);
  const rows: (Row & { truth: number })[] = [];
  for (const firstYear of firstYears)
    for (let student = 0; student < studentCount; student++)
      for (let step = 0, z = random.drawNormal(1); step < gradeCount; step++) {
        const school = student % 10;
        const innovation = (school - 4.5) / 15 + random.drawNormal(0.98);
        z = 0.8 * z + 0.6 * innovation;
        rows.push({
          student: `${firstYear}-${student}`,
          year: firstYear + step,
          grade: 3 + step,
          subject: "math",
          score: Math.round(500 + 50 * z),
          school: `S${school}`,
          links: [{ teacher: `T${school}`, share: 1 }],
          truth: 100 * computeNormalCdf(innovation),
        });
      }
  return rows;
}

function listPercentiles<Input extends Row>(rows: Input[], settings = {}) {
  const panel = buildPanel(rows);
  const run = runModel("school-percentile", panel, settings);
  const { rows: scoreRows, columns } = run.students!;
  const students = Array.from(scoreRows, (row, i) => ({
    ...rows[panel.scores.line[row] - 2],
    sgp: columns.sgp[i],
    order: columns.order[i],
  }));
  return { students, ...run.result };
}

const computeMedian = (values: number[]) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

const cohort = simulateCohorts(1500);

test("percentiles recover the true ones, at the highest order that a student has", () => {
  const { students, summary } = listPercentiles(cohort);
  expect(
    computeCorrelation(
      students.map(({ sgp }) => sgp),
      students.map(({ truth }) => truth),
    ),
  ).toBeGreaterThan(0.98);
  expect(students.every(({ order, grade }) => order === grade - 3)).toBe(true);
  expect(summary.percentileTests.map(({ studentsByOrder }) => studentsByOrder)).toEqual([
    [1500, 0],
    [0, 1500],
  ]);
  for (const { medianSgp } of summary.percentileTests.flatMap(({ deciles }) => deciles))
    expect(Math.abs(medianSgp - 50)).toBeLessThan(8);
  expect(listPercentiles(cohort, { maxOrder: 1 }).students.every(({ order }) => order === 1)).toBe(true);
});

test("a unit's and a group's median and mean are those of their students", () => {
  const fitted = fitModel("school-percentile", buildPanel(cohort));
  const estimate = fitted.run.result.estimates[3];
  const percentiles = explainEstimate(fitted, estimate).counted.map(
    ({ growthPercentile }) => growthPercentile!,
  );
  expect(percentiles).toHaveLength(150);
  expect(estimate).toMatchObject({
    medianSgp: computeMedian(percentiles),
    meanSgp: expect.closeTo(computeMean(percentiles), 10),
  });
  const group = computeGrowthByGroup(fitted).find(
    ({ school, year, dimension }) =>
      school === estimate.unit && year === estimate.year && dimension === "all",
  );
  expect(group).toMatchObject({
    growth: expect.closeTo(estimate.raw!, 10),
    medianSgp: { median: estimate.medianSgp },
  });
  // One unit of the estimate is one standard deviation of the innovation: 0.6 × 50 points.
  expect(estimate.scalePoints! / estimate.estimate!).toBeCloseTo(30, -1);
});

test("a weighted median's interval covers the true median", () => {
  const random = new Random(4);
  for (const count of [10, 25, 100]) {
    const covered = Array.from({ length: 2000 }, () => {
      const histogram = new PercentileHistogram();
      for (let i = 0; i < count; i++)
        histogram.add(1 + Math.floor(99 * computeNormalCdf(random.drawNormal(1))), i % 3 === 0 ? 0.5 : 1);
      const { lower, upper } = histogram.computeMedian();
      return +(lower <= 50 && 50 <= upper);
    });
    expect(computeMean(covered)).toBeGreaterThan(0.93);
    expect(computeMean(covered)).toBeLessThan(0.985);
  }
});

test("baseline percentiles show a fall in a later year that its own regressions hide", () => {
  const rows = simulateCohorts(1500, [2020, 2021], 2).map((row) => ({
    ...row,
    score: row.score - (row.year === 2022 ? 15 : 0),
  }));
  const getMedian = (settings: object) =>
    computeMedian(
      listPercentiles(rows, settings)
        .students.filter(({ year }) => year === 2022)
        .map(({ sgp }) => sgp),
    );
  expect(Math.abs(getMedian({}) - 50)).toBeLessThan(2);
  expect(Math.abs(getMedian({ baselineYears: [2021] }) - 100 * computeNormalCdf(-0.5))).toBeLessThan(4);
  expect(() => getMedian({ baselineYears: [2020] })).toThrow(/baselineYears names 2020.*2021, 2022/);
});

test("a course compares each student with those who took the same earlier test", () => {
  const rows = simulateCohorts(1500, [2020], 2).map((row) => {
    const isEarly = row.student.length % 2 === 0 && row.school < "S5";
    if (row.grade === 4) return { ...row, subject: "algebra", grade: NO_GRADE };
    return { ...row, grade: isEarly ? 7 : 8, score: row.score - (isEarly ? 300 : 0) };
  });
  expect(() => listPercentiles(rows, { subject: "algebra" })).toThrow(/no prior score.*priorTests/);
  const { students, estimates } = listPercentiles(rows, {
    subject: "algebra",
    priorTests: [{ subject: "math" }],
  });
  expect(students).toHaveLength(1500);
  expect(
    computeCorrelation(
      students.map(({ sgp }) => sgp),
      students.map(({ truth }) => truth),
    ),
  ).toBeGreaterThan(0.97);
  expect(estimates[0]).toMatchObject({ span: "year", grade: null });
  const afterGrade8 = listPercentiles(rows, {
    subject: "algebra",
    priorTests: [{ subject: "math", grade: 8 }],
  });
  expect(afterGrade8.students).toHaveLength(rows.filter(({ grade }) => grade === 8).length);
});

test("a small cohort falls back to fewer priors, and then names the cause", () => {
  const rows = simulateCohorts(200).filter(({ grade, school }) => grade > 3 || school < "S3");
  const { students, summary } = listPercentiles(rows);
  expect(new Set(students.map(({ grade, order }) => `${grade} ${order}`))).toEqual(new Set(["5 1"]));
  expect(summary.notes.join()).toMatch(/fewer than 500 students.*math, grade 5, 2022/);
  expect(() => listPercentiles(simulateCohorts(60))).toThrow(/too few students with the same tests \(120\)/);
});

test("a floor and a ceiling give percentiles from 1 to 99, equal for equal histories, with a note", () => {
  const rows = simulateCohorts(1500, [2020], 2).map((row) => ({
    ...row,
    score: Math.max(440, Math.min(550, row.score)),
  }));
  const { students, summary } = listPercentiles(rows);
  const priors = new Map(
    rows.filter(({ grade }) => grade === 3).map(({ student, score }) => [student, score]),
  );
  for (const twins of Map.groupBy(
    students,
    ({ student, score }) => `${priors.get(student)} ${score}`,
  ).values())
    expect(new Set(twins.map(({ sgp }) => sgp)).size).toBe(1);
  expect(students.every(({ sgp }) => sgp >= 1 && sgp <= 99)).toBe(true);
  expect(summary.notes.join()).toMatch(/highest score.*grade 4, 2021.*lowest score/);
});

test("a skipped year is bridged only on request, and labelled", () => {
  const rows = cohort.filter(({ year }) => year !== 2021);
  expect(() => listPercentiles(rows)).toThrow(/Testing was skipped in 2021/);
  const { students, summary } = listPercentiles(rows, { twoYearGrowth: true });
  expect(students).toHaveLength(1500);
  expect(summary.labels).toContain("two-year growth in 2022");
});
