import { describe, expect, it } from "vitest";
import { MODELS } from "../registry.ts";
import { fitModel } from "../run.ts";
import {
  averageValues,
  groupItems,
  selectGrowthRows,
  computeSampleVariance,
  sumValues,
} from "../../testing/naive.ts";
import { buildPanel } from "../../testing/panels.ts";
import { FIRST_YEAR, simulateScores } from "../../testing/simulate-scores.ts";
import { computeNormalQuantile } from "../../statistics/index.ts";
import { explainEstimate } from "./explain.ts";
import { computeGrowthByGroup } from "./group-growth.ts";
import { listUnratedUnits } from "./unrated.ts";

const { rows, teacherRows } = simulateScores({
  schools: 10,
  years: 5,
  classesPerTeacher: 2,
  classSize: 8,
  school: 0.04,
  schoolCohort: 0.02,
  coTeaching: 0.15,
  absence: 0.08,
  turnover: 0.15,
  testError: 0.2,
});
const panel = buildPanel(rows, teacherRows);
const getRowAtLine = ({ line }: { line: number }) => rows[line - 2];

describe("explainEstimate", () => {
  it.each<[string, object]>([
    ...MODELS.map(({ name }): [string, object] => [name, {}]),
    ["teacher-hlm", { fixedEffects: "school" }],
    ["teacher-hlm", { fixedEffects: "teacher", teacherCharacteristics: ["experience"] }],
    ["teacher-year", { secondLags: true, soleTeachers: true }],
    ["teacher-drift", { leaveOut: 2 }],
  ])("adds up to every estimate of %s with %j", (model, settings) => {
    const fitted = fitModel(model, panel, settings);
    const { estimates } = fitted.run.result;
    expect(estimates.filter(({ estimate }) => estimate).length).toBeGreaterThan(20);
    for (const row of estimates) {
      const { counted, parts, steps, yearWeights } = explainEstimate(fitted, row);
      const fromScratch = counted.map(({ part, share, weight, actual, predicted, growthPercentile }) => {
        const growth =
          growthPercentile === null
            ? actual.standardised - predicted
            : computeNormalQuantile(growthPercentile / 100);
        if (model !== "teacher-layered") expect(weight).toBe(share);
        const total = sumValues(counted.filter((other) => other.part === part).map((other) => other.weight));
        return (parts[part].weight * weight * growth) / total;
      });
      const sums = [
        sumValues(fromScratch),
        sumValues(counted.map(({ contribution }) => contribution)),
        sumValues(parts.map(({ weight, growth }) => weight * growth)),
        steps.find(({ name }) => name === "Estimate")?.value ?? 0,
      ];
      for (const sum of sums) expect(Math.abs(sum - (row.estimate ?? 0))).toBeLessThan(1e-9);
      // A step that names a year without declaring it would escape suppression.
      expect(steps.map(({ year }) => year?.toString())).toEqual(
        steps.map(({ name }) => /\d{4}/.exec(name)?.[0]),
      );
      expect(sumValues(yearWeights.map(({ weight }) => weight))).toBeCloseTo(
        sumValues(parts.map(({ weight }) => weight)),
        12,
      );
    }
  });

  it.each(["teacher-year", "teacher-hlm", "school-year"])(
    "lists each student of a %s unit once, at their line",
    (model) => {
      const fitted = fitModel(model, panel);
      for (const key of [...fitted.run.result.estimates, ...listUnratedUnits(fitted)].filter(
        (_, i) => i % 7 === 0,
      )) {
        const { counted, leftOut } = explainEstimate(fitted, key);
        const members = rows.filter(
          ({ subject, school, links, year, grade }) =>
            subject === "math" &&
            (school === key.unitId || links.some(({ teacher }) => teacher === key.unitId)) &&
            (key.span === "year" ? year === key.year && grade === key.grade : year <= (key.year ?? year)),
        );
        const listed = [
          ...counted.map(({ actual }) => actual.source),
          ...leftOut.map(({ source }) => source),
        ];
        expect(listed.map(({ line }) => line).sort()).toEqual(
          members.map((row) => rows.indexOf(row) + 2).sort(),
        );
        expect(counted).toHaveLength(key.estimate === null && key.raw === null ? 0 : key.students);
        for (const { actual, priors } of counted.slice(0, 5)) {
          const { student, year, score } = getRowAtLine(actual.source);
          expect(actual.score).toBe(score);
          expect(priors.map(({ source }) => getRowAtLine(source))).toMatchObject([
            { student, year: year - 1, subject: "math", score: priors[0].score },
            { student, year: year - 1, subject: "reading", score: priors[1].score },
          ]);
        }
        for (const { reason, source } of leftOut)
          expect(reason === "no score").toBe(Number.isNaN(getRowAtLine(source).score));
      }
    },
  );

  it("rejects a key that the run does not have", () => {
    const key = { unit: 0, span: "year", year: 1999, grade: 4 } as const;
    expect(() => explainEstimate(fitModel("school-year", panel), key)).toThrow(
      "No estimate for unit=0, span=year, year=1999, grade=4.",
    );
  });
});

describe("unratedUnits", () => {
  it("gives every teacher's grade and year either an estimate or a reason", () => {
    const fitted = fitModel("teacher-year", panel, { minStudents: 13 });
    const links = rows
      .filter(({ subject, year }) => subject === "math" && year > FIRST_YEAR)
      .flatMap((row) =>
        row.links.map(({ teacher }) => ({ ...row, key: `${teacher} ${row.year} ${row.grade}` })),
      );
    const getKey = (row: { unitId: string; year: unknown; grade: unknown }) =>
      `${row.unitId} ${row.year} ${row.grade}`;
    const rated = new Set(fitted.run.result.estimates.map(getKey));
    const expected = groupItems(
      links.filter(({ key }) => !rated.has(key)),
      ({ key }) => key,
    ).map(([{ key, school, grade }, ...others]) => [
      key,
      {
        students: others.length + 1,
        school,
        withheld: expect.stringMatching(grade === 3 ? /year before/ : /^Too few/),
      },
    ]);
    const found = listUnratedUnits(fitted).map((row) => [
      getKey(row),
      { students: row.students, school: panel.ids.schools[row.schools[0]], withheld: row.withheld },
    ]);
    expect(Object.fromEntries(found)).toEqual(Object.fromEntries(expected));
  });
});

it("states the countable students and the minimum where a unit has too few", () => {
  const rated = fitModel("teacher-year", panel, { minStudents: 2 }).run.result.estimates;
  const minStudents = 13;
  const unrated = listUnratedUnits(fitModel("teacher-year", panel, { minStudents }));
  const pairs = unrated.flatMap((row) => {
    const counted = rated.find(
      ({ unit, year, grade }) => unit === row.unit && year === row.year && grade === row.grade,
    );
    return counted && counted.students < minStudents ? [[row, counted] as const] : [];
  });
  expect(pairs.length).toBeGreaterThan(0);
  for (const [row, counted] of pairs)
    expect(row.withheld).toContain(
      `${counted.students} of ${row.students}, and the minimum is ${minStudents}.`,
    );
});

describe("growthByGroup", () => {
  it.each(["school-year", "school-composite"])(
    "averages the growth that %s explains, once for each student",
    (model) => {
      const fitted = fitModel(model, panel);
      const year = FIRST_YEAR + 2;
      const counted = fitted.run.result.estimates
        .filter((row) => row.span === "year" && row.unit === 0 && row.year === year)
        .flatMap((row) => explainEstimate(fitted, row).counted);
      const growth = groupItems(
        counted.filter(({ actual }) => getRowAtLine(actual.source).traits!.frl === "yes"),
        ({ student }) => student,
      ).map((members) =>
        averageValues(members.map(({ actual, predicted }) => actual.standardised - predicted)),
      );
      const groups = computeGrowthByGroup(fitted).filter((row) => row.school === 0 && row.year === year);
      const found = groups.find(({ dimension, group }) => dimension === "frl" && group === "yes")!;
      expect(found.students).toBe(growth.length);
      expect(found.growth).toBeCloseTo(averageValues(growth), 12);
      const scores = groupItems(
        counted.filter(({ actual }) => getRowAtLine(actual.source).traits!.frl === "yes"),
        ({ student }) => student,
      ).map((members) => averageValues(members.map(({ actual }) => actual.standardised)));
      expect(found.achievement).toBeCloseTo(averageValues(scores), 12);
      expect(found.se).toBeCloseTo(Math.sqrt(computeSampleVariance(growth) / growth.length), 12);
      for (const parts of groupItems(groups, ({ dimension }) => dimension))
        expect(sumValues(parts.map(({ students }) => students))).toBe(
          new Set(counted.map(({ student }) => student)).size,
        );
    },
  );

  it("counts a shared student once", () => {
    const all = computeGrowthByGroup(fitModel("teacher-year", panel, { minStudents: 2 })).filter(
      ({ group }) => group === "all",
    );
    expect(sumValues(all.map(({ students }) => students))).toBe(selectGrowthRows(rows).length);
  });
});
