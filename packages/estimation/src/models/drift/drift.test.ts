import { inverse, Matrix } from "ml-matrix";
import { describe, expect, it } from "vitest";
import { runModel } from "../run.ts";
import { expectEstimates, filterBySpan, getVariance } from "../../testing/expect.ts";
import {
  averageValues,
  concatColumns,
  groupItems,
  selectGrowthRows,
  buildIndicators,
  computeDotProduct,
  solveLeastSquares,
  buildControlColumns,
  sumValues,
} from "../../testing/naive.ts";
import { buildPanel } from "../../testing/panels.ts";
import { FIRST_YEAR, simulateScores } from "../../testing/simulate-scores.ts";
import { computeDefinitenessShortfall } from "./autocovariance.ts";

describe("teacher-drift", () => {
  const { rows } = simulateScores({
    schools: 12,
    years: 6,
    classesPerTeacher: 2,
    classSize: 8,
    drift: 0.03,
    turnover: 0.15,
    absence: 0.05,
  });
  const panel = buildPanel(rows);

  it.each([1, 2, 3])(
    "is the best linear predictor from a dense regression, leaving out %d years",
    (leaveOut) => {
      const run = runModel("teacher-drift", panel, { leaveOut, correctTestError: false });
      const sample = selectGrowthRows(rows).map((row) => ({ ...row, teacher: row.links[0].teacher }));
      const controls = concatColumns(
        buildControlColumns(sample),
        sample.map(({ priors }) => priors.flatMap(({ z }) => [z ** 2, z ** 3])),
        buildIndicators(sample, ({ year, grade }) => [year, grade]),
      );
      const x = concatColumns(
        controls,
        sample.map(() => [1]),
        buildIndicators(sample, ({ teacher }) => teacher),
      );
      const slopes = solveLeastSquares(
        x,
        sample.map(({ z }) => z),
      );
      const residuals = sample.map(({ z }, i) => z - computeDotProduct(controls[i], slopes));
      const centre = averageValues(residuals);
      const growth = sample.map((row, i) => ({ ...row, growth: residuals[i] - centre }));
      const years = groupItems(growth, ({ teacher, year }) => [teacher, year]).map((members) => {
        const classes = groupItems(members, (row) => row.class);
        const precisions = classes.map(
          ({ length }) => 1 / (getVariance(run, "class") + getVariance(run, "residual") / length),
        );
        const mean =
          computeDotProduct(
            precisions,
            classes.map((classRows) => averageValues(classRows.map((row) => row.growth))),
          ) / sumValues(precisions);
        return {
          unit: members[0].teacher,
          year: members[0].year,
          students: members.length,
          mean,
          error: 1 / sumValues(precisions),
        };
      });

      const byLag = run.result.summary.autocovariances.map(({ covariance }) => covariance);
      const pairs = years.flatMap((a) =>
        years.filter((b) => b.unit === a.unit && b.year === a.year + 1).map((b) => [a, b]),
      );
      const weights = pairs.map(([a, b]) => a.students + b.students);
      const [earlier, later] = [0, 1].map(
        (side) =>
          computeDotProduct(
            weights,
            pairs.map((pair) => pair[side].mean),
          ) / sumValues(weights),
      );
      const products =
        computeDotProduct(
          weights,
          pairs.map(([a, b]) => (a.mean - earlier) * (b.mean - later)),
        ) / sumValues(weights);
      expect(byLag[1]).toBeCloseTo((products * pairs.length) / (pairs.length - 1), 10);

      const expected = years.flatMap(({ unit, year }) => {
        const others = years.filter(
          (other) => other.unit === unit && (other.year > year || other.year <= year - leaveOut),
        );
        if (others.length === 0) return [];
        const among = new Matrix(
          others.map((a) => others.map((b) => byLag[Math.abs(a.year - b.year)] + (a === b ? a.error : 0))),
        );
        const withTarget = others.map((other) => byLag[Math.abs(other.year - year)]);
        const best = inverse(among).mmul(Matrix.columnVector(withTarget)).to1DArray();
        return {
          unit,
          year,
          estimate: computeDotProduct(
            best,
            others.map(({ mean }) => mean),
          ),
          se: Math.sqrt(byLag[0] - computeDotProduct(best, withTarget)),
        };
      });
      expect(expected.length).toBeLessThan(years.length);
      expectEstimates(filterBySpan(run, "year"), expected);
    },
  );

  it("recovers planted variances and their decay", () => {
    const scenario = {
      schools: 120,
      years: 5,
      classesPerTeacher: 2,
      classSize: 10,
      teacher: 0.02,
      drift: 0.03,
      class: 0.02,
    };
    const run = runModel("teacher-drift", buildPanel(simulateScores(scenario).rows));
    expect(getVariance(run, "class")).toBeCloseTo(0.02, 2);
    expect(getVariance(run, "residual")).toBeCloseTo(0.36, 1);
    for (const { lag, covariance } of run.result.summary.autocovariances)
      expect(Math.abs(covariance - (0.02 + 0.03 * 0.6 ** lag))).toBeLessThan(0.008);
  });

  it("reuses the last covariance past the limit, or where pairs are few", () => {
    const fitAutocovariances = (settings: object) =>
      runModel("teacher-drift", panel, settings).result.summary.autocovariances;
    const all = fitAutocovariances({ minPairs: 2 });
    for (const limited of [
      fitAutocovariances({ lagLimit: 2 }),
      fitAutocovariances({ minPairs: all[2].pairs }),
    ]) {
      expect(limited.map(({ estimated }) => estimated)).toEqual([true, true, true, false, false]);
      expect(limited.slice(2).map(({ covariance }) => covariance)).toEqual(Array(3).fill(all[2].covariance));
    }
  });

  it("says when teacher and class variance are one term", () => {
    const { summary } = runModel("teacher-drift", buildPanel(simulateScores({ schools: 15 }).rows), {
      correctTestError: false,
    }).result;
    expect(summary.labels).toEqual(["teacher and class variance combined"]);
    expect(summary.variances.map(({ name }) => name)).toEqual(["teacher", "residual"]);
  });

  it("raises the variance only as far as positive definiteness needs", () => {
    expect(computeDefinitenessShortfall([1, 0.5, 0.25])).toBe(0);
    // The eigenvalues of [[1, 2], [2, 1]] are 3 and −1.
    expect(computeDefinitenessShortfall([1, 2])).toBeCloseTo(1, 2);
  });

  it("needs teachers with several years, whose results carry over", () => {
    const oneYear = buildPanel(rows.filter(({ year }) => year <= FIRST_YEAR + 1));
    expect(() => runModel("teacher-drift", oneYear)).toThrow("more than one year");
    const reversing = simulateScores({ schools: 30, years: 4, teacher: 0, drift: 0.1, carry: -0.6 });
    const { estimates } = runModel("teacher-drift", buildPanel(reversing.rows)).result;
    expect(new Set(estimates.map(({ withheld }) => withheld))).toEqual(
      new Set([expect.stringContaining("say nothing")]),
    );
  });
});
