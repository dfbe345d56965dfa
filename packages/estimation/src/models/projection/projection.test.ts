import { expect, test } from "vitest";
import { NO_GRADE } from "../../panel/index.ts";
import { computeMean, computeNormalCdf, Random } from "../../statistics/index.ts";
import { buildPanel, type Row } from "../../testing/panels.ts";
import { runModel } from "../run.ts";

const getLevel = (score: number) => (score >= 560 ? "Advanced" : score >= 510 ? "Proficient" : "Basic");

/** Scores in grades 3 to 5 and years 2020 to 2023. Each is 0.8 times the last plus an innovation. */
const rows: Row[] = [];
const random = new Random(5);
for (let firstYear = 2018; firstYear <= 2023; firstYear++)
  for (let student = 0; student < 1500; student++)
    for (let step = 0, z = random.drawNormal(1); step < 3; step++) {
      z = 0.8 * z + random.drawNormal(0.6);
      const score = Math.round(500 + 50 * z);
      const year = firstYear + step;
      const traits = { achievement_level: getLevel(score) };
      if (year >= 2020 && year <= 2023)
        rows.push({
          student: `${firstYear}-${student}`,
          year,
          grade: 3 + step,
          subject: "math",
          score,
          school: "S",
          links: [],
          traits,
        });
    }
const panel = buildPanel(rows);

function listProjections(settings: object, input = panel) {
  const { students, result } = runModel("projection", input, settings);
  const projections = Array.from(students!.rows, (row, i): Record<string, number> => ({
    grade: input.scores.grade[row],
    score: input.scores.score[row],
    ...Object.fromEntries(Object.entries(students!.columns).map(([name, column]) => [name, column[i]])),
  }));
  return { projections, summary: result.summary.projection! };
}

test("probabilities, scores and errors are the true ones, one and two years ahead", () => {
  const { projections } = listProjections({ grade: 5, cutScore: 510 });
  expect(projections).toHaveLength(3000);
  for (const [grade, slope] of [
    [4, 0.8],
    [3, 0.64],
  ]) {
    const ofGrade = projections.filter((row) => row.grade === grade);
    const sd = 50 * Math.sqrt(1 - slope ** 2);
    const getMean = (score: number) => 500 + slope * (score - 500);
    const computeError = (getError: (row: Record<string, number>) => number) =>
      computeMean(ofGrade.map((row) => Math.abs(getError(row))));
    expect(
      computeError((row) => row.probability - computeNormalCdf((getMean(row.score) - 509.5) / sd)),
    ).toBeLessThan(0.03);
    expect(computeError((row) => row.projected_score - getMean(row.score))).toBeLessThan(3);
    expect(computeError((row) => row.se - sd)).toBeLessThan(3);
  }
});

test("levels come from the score file or from cutScores, and each student has a next level", () => {
  const fromLabels = listProjections({});
  expect(fromLabels.summary.targets).toMatchObject([
    { grade: 4, cutScore: 510, level: "Proficient" },
    { grade: 5, cutScore: 510, level: "Proficient" },
  ]);
  for (const row of fromLabels.projections) expect(row.next_level_score).toBe(row.score < 510 ? 510 : 560);
  const cutScores = [3, 4, 5].flatMap((grade) => [
    { grade, level: "Advanced", score: 560 },
    { grade, level: "proficient", score: 510 },
  ]);
  const unlabelled = buildPanel(rows.map((row) => ({ ...row, traits: {} })));
  expect(listProjections({ cutScores }, unlabelled).projections).toEqual(fromLabels.projections);
  expect(() => listProjections({}, unlabelled)).toThrow(/no cut score for math, grade 4, 2023/);
});

test("the calibration is that of a run without the latest year", () => {
  const { calibration } = listProjections({}).summary;
  const earlier = buildPanel(rows.filter(({ year }) => year < 2023));
  const { students } = runModel("projection", earlier, {});
  const outcomes = new Map(
    rows.filter(({ year }) => year === 2023).map(({ student, score }) => [student, +(score >= 510)]),
  );
  const squares = Array.from(
    students!.rows,
    (row, i) =>
      (students!.columns.probability[i] - outcomes.get(earlier.ids.students[earlier.scores.student[row]])!) **
      2,
  );
  expect(calibration).toMatchObject({
    year: 2023,
    students: 3000,
    brierScore: expect.closeTo(computeMean(squares), 10),
  });
});

test("a test with no grade is projected from the grades before it", () => {
  const withCourse = buildPanel(
    rows.map((row) => (row.grade === 5 ? { ...row, subject: "algebra", grade: NO_GRADE } : row)),
  );
  const { projections, summary } = listProjections({ subject: "algebra", cutScore: 510 }, withCourse);
  expect(summary.targets).toMatchObject([{ grade: null, students: 3000 }]);
  expect(projections.map(({ probability }) => probability)).toEqual(
    listProjections({ grade: 5, cutScore: 510 }).projections.map(({ probability }) =>
      expect.closeTo(probability, 6),
    ),
  );
});

test.each([
  [{ cutScore: 510 }, /needs a grade/],
  [{ grade: 9, cutScore: 510 }, /no math test in grade 9/],
  [{ grade: 3, cutScore: 510 }, /No student of 2023 is in a grade below/],
  [{ grade: 5, cutScore: 51 }, /cut score 51 does not divide/],
  [{ level: "Meets" }, /Its levels are: Basic, Proficient, Advanced/],
  [{ likelyFrom: 0.2 }, /likelyFrom=0.2/],
])("rejects %j with its cause", (settings, cause) => {
  expect(() => listProjections(settings)).toThrow(cause);
});
