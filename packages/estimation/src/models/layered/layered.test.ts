import { describe, expect, it } from "vitest";
import { computeMean, Random } from "../../statistics/index.ts";
import { buildPanel, type Row } from "../../testing/panels.ts";
import { explainEstimate } from "../explain/explain.ts";
import { fitModel, runModel } from "../run.ts";

const SUBJECTS = ["math", "reading"];
const GRADES = [3, 4, 5];
const CLASS_SIZE = 20;
const TEACHERS_PER_SCHOOL = 4;

/** One cohort, by the layered model's own equations, with co-teaching and missed tests. */
function simulateCohort(seed: number, persistence: readonly number[], schoolCount: number) {
  const random = new Random(seed);
  const effects = new Map<string, number>();
  const getEffect = (teacher: string, subject: string) =>
    effects.getOrInsertComputed(`${teacher} ${subject}`, () => random.drawNormal(0.2));
  const rows: Row[] = [];
  for (let student = 0; student < schoolCount * TEACHERS_PER_SCHOOL * CLASS_SIZE; student++) {
    const school = `S${student % schoolCount}`;
    const ability = random.drawNormal(0.75);
    const linksByGrade = GRADES.map((grade) => {
      const first = random.drawInteger(TEACHERS_PER_SCHOOL);
      const shares = random.drawBoolean(0.1) ? [0.7, 0.3] : [1];
      return shares.map((share, i) => ({
        teacher: `${school}-${grade}-${(first + i) % TEACHERS_PER_SCHOOL}`,
        share,
      }));
    });
    for (const subject of SUBJECTS) {
      const aptitude = ability + random.drawNormal(0.3);
      GRADES.forEach((grade, step) => {
        let score = aptitude + random.drawNormal(0.4);
        for (let lag = 0; lag <= step; lag++)
          for (const { teacher, share } of linksByGrade[step - lag])
            score += persistence[lag] * share * getEffect(teacher, subject);
        const links = linksByGrade[step];
        rows.push({
          student: `P${student}`,
          year: 2020 + step,
          grade,
          subject,
          school,
          links,
          score: random.drawBoolean(0.08) ? NaN : score,
        });
      });
    }
  }
  return { rows, panel: buildPanel(rows), getEffect };
}

describe("teacher-layered", () => {
  const { panel, rows, getEffect } = simulateCohort(1, [1, 1, 1], 80);

  it("has intervals that cover 93 to 97 in 100 true effects", () => {
    const estimates = SUBJECTS.flatMap((subject) =>
      runModel("teacher-layered", panel, { subject }).result.estimates.map((row) => ({
        ...row,
        truth: (getEffect(row.unitId, subject) * row.estimate!) / row.scalePoints!,
      })),
    );
    expect(new Set(estimates.map(({ grade }) => grade))).toEqual(new Set([4, 5]));
    const coverage = computeMean(
      estimates.map(({ lower, upper, truth }) => Number(lower! <= truth && truth <= upper!)),
    );
    expect(Math.abs(coverage - 0.95)).toBeLessThan(0.02);
  });

  it("recovers a planted persistence for each lag", () => {
    const planted = simulateCohort(2, [1, 0.5, 0.25], 80).panel;
    const { summary } = runModel("teacher-layered", planted, { persistence: "estimate" }).result;
    const [{ persistence, converged }] = summary.layeredCohorts;
    expect(converged).toBe(true);
    expect(Math.abs(persistence[0] - 0.5)).toBeLessThan(0.05);
    expect(Math.abs(persistence[1] - 0.25)).toBeLessThan(0.07);
  });

  it("explains an estimate by its students, with those who missed that year's test as a second part", () => {
    const small = rows.filter(({ school }) => school.length === 2);
    const fitted = fitModel("teacher-layered", buildPanel(small));
    const fourthGrade = fitted.run.result.estimates.filter(({ grade }) => grade === 4);
    const explanations = fourthGrade.map((estimate) => explainEstimate(fitted, estimate));
    for (const { estimate, counted, steps } of explanations) {
      const own = small.filter(
        ({ subject, links }) =>
          subject === "math" && links.some(({ teacher }) => teacher === estimate.unitId),
      );
      expect(estimate.students).toBe(own.filter(({ score }) => !Number.isNaN(score)).length);
      expect(counted.reduce((total, { contribution }) => total + contribution, 0)).toBeCloseTo(
        estimate.estimate!,
        10,
      );
      expect(steps.at(-1)!.value).toBeCloseTo(estimate.estimate!, 10);
    }
    const laterScores = explanations.flatMap(({ counted }) => counted.filter(({ part }) => part === 1));
    expect(new Set(laterScores.map(({ actual }) => actual.grade))).toEqual(new Set([5]));
  });

  it("names the cause when no cohort has two successive years", () => {
    const gapped = buildPanel(rows.filter(({ school, grade }) => school.length === 2 && grade !== 4));
    expect(() => runModel("teacher-layered", gapped)).toThrow("also tested the year before");
  });
});
