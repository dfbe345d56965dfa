import { describe, expect, it } from "vitest";
import type { ModelRun } from "../../results/result.ts";
import { runModel } from "../run.ts";
import { countExclusions, expectEstimates, filterBySpan, getVariance } from "../../testing/expect.ts";
import {
  averageValues,
  concatColumns,
  groupItems,
  selectGrowthRows,
  buildIndicators,
  fitDenseMixedModel,
  buildControlColumns,
} from "../../testing/naive.ts";
import { buildPanel } from "../../testing/panels.ts";
import { FIRST_YEAR, simulateScores } from "../../testing/simulate-scores.ts";

const findCoefficient = ({ result }: ModelRun, name: string) =>
  result.summary.coefficients.find(({ term }) => term === name)!;

describe("teacher-hlm beside a dense mixed model", () => {
  const simulated = simulateScores({
    schools: 5,
    years: 3,
    classesPerTeacher: 2,
    classSize: 5,
    teacher: 0.15,
    class: 0.08,
    turnover: 0.2,
  });
  const rows = simulated.rows.map((row) => ({ ...row, traits: { frl: row.traits!.frl } }));
  const panel = buildPanel(rows, simulated.teacherRows);
  const sample = selectGrowthRows(rows);
  const teachers = sample.map(({ links }) => links[0].teacher);
  const classes = sample.map((row, i) => `${teachers[i]} ${row.year} ${row.class}`);
  const studentTerms = buildControlColumns(sample);
  const computeMeansBy = (keys: string[]) =>
    keys.map((key) =>
      studentTerms[0].map((_, j) =>
        averageValues(studentTerms.filter((_, i) => keys[i] === key).map((x) => x[j])),
      ),
    );
  const common = concatColumns(
    studentTerms,
    sample.map(({ priors }) => [priors[0].z ** 2, priors[0].z ** 3, 1]),
    buildIndicators(sample, ({ year, grade }) => [year, grade]),
    computeMeansBy(classes),
    computeMeansBy(sample.map(({ school, year }) => `${school} ${year}`)),
  );
  const experience = new Map(
    simulated.teacherRows.map((row) => [`${row.teacher} ${row.year}`, +row.traits.experience]),
  );
  const experienced = sample.map(({ year }, i) => [+(experience.get(`${teachers[i]} ${year}`)! >= 4)]);
  const withExperience = { teacherCharacteristics: ["experience"], experienceBands: [4] };

  function fitDenseModel(run: ModelRun, x: number[][], levels: Record<string, string[]>) {
    const factors = Object.keys(levels).map((name) => ({
      levels: levels[name],
      variance: getVariance(run, name),
    }));
    const model = fitDenseMixedModel(
      sample.map(({ z }) => z),
      x,
      factors,
      getVariance(run, "residual"),
    );
    for (const ratio of model.balance) expect(ratio).toBeCloseTo(1, 3);
    expect(findCoefficient(run, "prior math").estimate).toBeCloseTo(model.slopes[0], 7);
    return model;
  }

  it.each([
    ["by default", {}, common],
    [
      "with school effects",
      { fixedEffects: "school" },
      concatColumns(
        common,
        buildIndicators(sample, ({ school }) => school),
      ),
    ],
    ["with a teacher characteristic", withExperience, concatColumns(common, experienced)],
  ])("has its REML variances and conditional modes %s", (_, settings, x) => {
    const run = runModel("teacher-hlm", panel, settings);
    expectEstimates(
      filterBySpan(run, "all"),
      fitDenseModel(run, x, { teacher: teachers, class: classes }).effects,
      7,
    );
  });

  it("has its returns to experience within teachers", () => {
    const run = runModel("teacher-hlm", panel, { ...withExperience, fixedEffects: "teacher" });
    const x = concatColumns(common, buildIndicators(teachers, String), experienced);
    const { slopes, slopeSes } = fitDenseModel(run, x, { class: classes });
    expect(findCoefficient(run, "teacher experience=4+").estimate).toBeCloseTo(slopes.at(-1)!, 7);
    expect(findCoefficient(run, "teacher experience=4+").se).toBeCloseTo(slopeSes.at(-1)!, 7);
  });
});

describe("teacher-hlm", () => {
  it("finds a planted novice gap within teachers", () => {
    const { rows, teacherRows } = simulateScores({ schools: 60, years: 6, turnover: 0.3, noviceGap: 0.15 });
    const settings = {
      fixedEffects: "teacher",
      teacherCharacteristics: ["experience"],
      experienceBands: [1],
    };
    const { estimate, se } = findCoefficient(
      runModel("teacher-hlm", buildPanel(rows, teacherRows), settings),
      "teacher experience=1+",
    );
    expect(se).toBeLessThan(0.03);
    expect(Math.abs(estimate - 0.15)).toBeLessThan(2.5 * se);
  });

  it("drops shared students, then special-education classes, then small years", () => {
    const { rows } = simulateScores({ classesPerTeacher: 2, classSize: 8 });
    const classes = groupItems(
      rows.filter(({ subject, year, grade }) => subject === "math" && year === FIRST_YEAR + 1 && grade === 4),
      (row) => [row.links[0].teacher, row.class],
    );
    const [special, small] = classes.filter(
      ([row]) => row.links[0].teacher === classes[0][0].links[0].teacher,
    );
    for (const row of special.slice(1)) row.traits = { ...row.traits, iep: "yes" };
    special[0].traits = { ...special[0].traits, iep: "no" };
    for (const row of [special[0], ...small.slice(4)])
      row.links = [...row.links, { teacher: "T0", share: 0.5 }];
    expect(countExclusions(runModel("teacher-hlm", buildPanel(rows)))).toMatchObject({
      "several teachers": 5,
      "special-education class": 7,
      "group too small": 4,
    });
  });

  it("labels a classroom effect where no teacher has two classes", () => {
    const panel = buildPanel(simulateScores({ schools: 20, turnover: 1 }).rows);
    const { summary } = runModel("teacher-hlm", panel).result;
    expect(summary.labels).toEqual(["classroom effect"]);
    expect(summary.variances.map(({ name }) => name)).toEqual(["teacher", "residual"]);
    expect(() => runModel("teacher-hlm", panel, { fixedEffects: "teacher" })).toThrow("more than one class");
  });

  it("names a characteristic that it cannot find", () => {
    const { rows, teacherRows } = simulateScores();
    const settings = { teacherCharacteristics: ["licence"] };
    expect(() => runModel("teacher-hlm", buildPanel(rows), settings)).toThrow("needs a teacher file");
    expect(() => runModel("teacher-hlm", buildPanel(rows, teacherRows), settings)).toThrow(
      /no column "licence".*experience/,
    );
  });
});
