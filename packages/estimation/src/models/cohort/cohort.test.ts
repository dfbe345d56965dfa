import { describe, expect, it } from "vitest";
import { runModel } from "../run.ts";
import { countExclusions, expectEstimates, filterBySpan, getVariance } from "../../testing/expect.ts";
import { groupItems, fitDenseMixedModel, standardiseRows, sumValues } from "../../testing/naive.ts";
import { buildPanel } from "../../testing/panels.ts";
import { FIRST_YEAR, simulateScores } from "../../testing/simulate-scores.ts";
import type { VarianceComponent } from "../../results/summary.ts";

const UNCORRECTED = { correctTestError: false };

describe("school-cohort", () => {
  const scenario = {
    schools: 8,
    years: 5,
    teachersPerGrade: 1,
    classSize: 9,
    school: 0.15,
    schoolCohort: 0.06,
    absence: 0.03,
  };
  const { rows } = simulateScores(scenario);
  const movers = rows.filter(
    ({ subject, grade, student }) => subject === "math" && grade === 5 && student.endsWith("7"),
  );
  for (const row of movers) row.school = row.school === "S1" ? "S2" : "S1";
  const run = runModel("school-cohort", buildPanel(rows), UNCORRECTED);
  const { summary } = run.result;

  const followed = groupItems(
    standardiseRows(rows).filter(({ subject }) => subject === "math"),
    ({ student }) => student,
  )
    .filter(({ length }) => length === 3)
    .map((members) => members.sort((a, b) => a.grade - b.grade));
  const sample = followed
    .filter(([, middle, final]) => middle.school === final.school)
    .flatMap(([first, middle, { z, student, school, year }]) => {
      const keys = { student, school, cohort: year, cohortSchool: `${year} ${school}` };
      return [
        { ...keys, y: middle.z, x: [1, 1, first.z, 0, 0] },
        { ...keys, y: z, x: [1, 0, 0, first.z, middle.z] },
      ];
    });

  function fitDenseModel(sampleRows: typeof sample, variances: readonly VarianceComponent[]) {
    const factors = (["school", "student", "cohort", "cohortSchool"] as const).flatMap((name) =>
      variances
        .filter((item) => item.name === name)
        .map(({ variance }) => ({ variance, levels: sampleRows.map((row) => row[name]) })),
    );
    const model = fitDenseMixedModel(
      sampleRows.map(({ y }) => y),
      sampleRows.map(({ x }) => x),
      factors,
      variances.at(-1)!.variance,
    );
    model.balance.forEach((ratio, i) =>
      factors[i]?.variance < 1e-8 ? expect(ratio).toBeLessThan(1) : expect(ratio).toBeCloseTo(1, 3),
    );
    return model.effects;
  }

  it("has a dense mixed model's variances and effects, for each cohort and for all", () => {
    expectEstimates(filterBySpan(run, "all"), fitDenseModel(sample, summary.variances), 7);
    const item = summary.cohorts.flatMap(({ year, variances }) =>
      fitDenseModel(
        sample.filter(({ cohort }) => cohort === year),
        variances,
      ).map((effect) => ({ ...effect, year })),
    );
    expectEstimates(filterBySpan(run, "year"), item, 7);
    expect(summary.cohorts.map(({ year }) => year - FIRST_YEAR)).toEqual([2, 3, 4]);
    expect(sumValues(summary.variances.map(({ share }) => share!))).toBeCloseTo(1, 12);
  });

  it("counts both scores of those who stayed, and neither of those who moved", () => {
    expect(run.rows.used).toBe(sample.length);
    expect(countExclusions(run)["changed school"]).toBe(2 * followed.length - sample.length);
  });

  it("gives G and Φ, and the fewest cohorts that reach the target", () => {
    const [school, cohortSchool, residual, student, cohort] = [
      "school",
      "cohortSchool",
      "residual",
      "student",
      "cohort",
    ].map((name) => getVariance(run, name));
    const n = sample.length / 2 / new Set(sample.map((row) => row.cohortSchool)).size;
    const computeG = (k: number, size = n) => school / (school + cohortSchool / k + residual / (size * k));
    const computePhi = (k: number) => school / (school / computeG(k) + student / n + cohort / k);
    const found = summary.generalizability!;
    expect(found.g).toBeCloseTo(computeG(3), 12);
    expect(found.phi).toBeCloseTo(computePhi(3), 12);
    expect(computeG(found.cohortsForG!)).toBeGreaterThanOrEqual(0.9);
    expect(computeG(found.cohortsForG! - 1)).toBeLessThan(0.9);
    expect(found.decisionStudy).toHaveLength(60);
    for (const point of found.decisionStudy)
      expect(point.g).toBeCloseTo(computeG(point.cohorts, point.students), 12);
  });

  it("counts quartile changes between cohorts and between subjects", () => {
    const reading = runModel("school-cohort", buildPanel(rows), { ...UNCORRECTED, subject: "reading" });
    const computeQuartiles = (subject: string, year: number) => {
      const ranked = filterBySpan(subject === "math" ? run : reading, "year")
        .filter((row) => row.year === year)
        .sort((a, b) => a.estimate! - b.estimate!);
      return new Map(ranked.map(({ unitId }, rank) => [unitId, Math.floor(rank / 2)]));
    };
    expect(summary.quartileChanges.map(({ between }) => between)).toEqual([
      ...Array(2).fill("cohorts"),
      ...Array(3).fill("subjects"),
    ]);
    for (const { fromSubject, fromYear, toSubject, toYear, moved } of summary.quartileChanges) {
      const after = computeQuartiles(toSubject, toYear);
      const steps = [...computeQuartiles(fromSubject, fromYear)].map(([unit, quartile]) =>
        Math.abs(quartile - after.get(unit)!),
      );
      expect(moved).toEqual([0, 1, 2, 3].map((size) => steps.filter((step) => step === size).length));
    }
  });

  it("follows other grades on request", () => {
    const shifted = runModel(
      "school-cohort",
      buildPanel(rows.map((row) => ({ ...row, grade: row.grade + 3 }))),
      { ...UNCORRECTED, firstGrade: 6 },
    );
    expect(shifted.result.estimates).toEqual(run.result.estimates);
  });

  it("gives no reliability for a single cohort", () => {
    const { result } = runModel(
      "school-cohort",
      buildPanel(rows.filter(({ year }) => year < FIRST_YEAR + 3)),
      UNCORRECTED,
    );
    expect(result.summary).toMatchObject({ labels: ["one cohort"], generalizability: null });
    expect(result.estimates).toHaveLength(16);
  });
});
