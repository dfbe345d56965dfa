import { describe, expect, it } from "vitest";
import { computeCorrelation, computeMean, computeVariance } from "../statistics/index.ts";
import { simulateDistrict } from "./district.ts";

describe("simulateDistrict", () => {
  const { panel, truth } = simulateDistrict({ schools: 12, years: 4 });
  const { scores, roster } = panel;

  it("repeats for a seed and differs between seeds", () => {
    expect(simulateDistrict({ schools: 12, years: 4 }).panel.scores.score).toEqual(scores.score);
    expect(simulateDistrict({ schools: 12, years: 4, seed: 2 }).panel.scores.score).not.toEqual(scores.score);
  });

  it("lists one row for each student, year and subject, in that order", () => {
    const keys = Array.from(
      scores.student,
      (student, row) => (student * 3000 + scores.year[row]) * 2 + scores.subject[row],
    );
    expect(keys.every((key, row) => row === 0 || key > keys[row - 1])).toBe(true);
    expect(new Set(scores.student).size).toBe(panel.ids.students.length);
  });

  it("shares each student out in full, some between two teachers", () => {
    expect(roster!.share.reduce((a, b) => a + b)).toBeCloseTo(scores.length, 6);
    expect(roster!.length / scores.length).toBeCloseTo(1.05, 1);
    expect(roster!.length).toBeGreaterThan(scores.length);
  });

  it("has turnover and mobility", () => {
    const firstYear = truth.teachers.filter((item) => item.year === 2023 && item.subject === "math");
    expect(panel.ids.teachers.length).toBeGreaterThan(1.3 * firstYear.length);
    const moves = scores.school.filter(
      (school, row) => scores.student[row - 1] === scores.student[row] && scores.school[row - 1] !== school,
    );
    expect(moves.length).toBeGreaterThan(100);
  });

  it("plants effects of the stated size, which show in the gains", () => {
    const { panel, truth } = simulateDistrict({
      schools: 150,
      years: 2,
      coTeaching: 0,
      absence: 0,
      noviceGap: 0,
    });
    const { student, score, teacher, subject } = panel.scores;
    const gains = new Map<number, number[]>();
    for (let row = 2; row < student.length; row++) {
      if (subject[row] !== 0 || student[row - 2] !== student[row]) continue;
      gains.set(teacher![row], [...(gains.get(teacher![row]) ?? []), score[row] - score[row - 2]]);
    }
    const rated = truth.teachers.filter(
      (item) => item.year === 2026 && item.subject === "math" && gains.has(item.teacher),
    );
    const effects = rated.map((item) => item.effect);
    expect(computeVariance(effects) / (0.021 + 0.012)).toBeCloseTo(1, 0.6);
    expect(
      computeCorrelation(
        effects,
        rated.map((item) => computeMean(gains.get(item.teacher)!)),
      ),
    ).toBeGreaterThan(0.75);
  });

  it("names a setting that is out of range", () => {
    expect(() => simulateDistrict({ turnover: 2 })).toThrow(/turnover/);
  });
});
