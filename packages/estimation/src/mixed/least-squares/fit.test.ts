import { inverse, Matrix } from "ml-matrix";
import { describe, expect, it } from "vitest";
import { simulateTable, toFrame } from "../testing/tables.ts";
import { markSingletons } from "./absorb.ts";
import { fitLeastSquares } from "./fit.ts";

const table = simulateTable(1);
const frame = toFrame(table);
const getNumbers = (name: string) => [...(frame.columns.get(name) as { values: Float64Array }).values];

describe("least squares", () => {
  it("equals the textbook weighted estimator and its classical and robust errors", () => {
    const [y, x, year, weights] = ["y", "x", "year", "income"].map(getNumbers);
    const design = new Matrix(x.map((value, i) => [1, value, year[i] - 2000]));
    const weighted = design.clone().mulColumnVector(weights);
    const bread = inverse(weighted.transpose().mmul(design));
    const slopes = bread.mmul(weighted.transpose().mmul(Matrix.columnVector(y)));
    const residuals = design
      .mmul(slopes)
      .to1DArray()
      .map((fitted, i) => y[i] - fitted);
    const scores = weighted.clone().mulColumnVector(residuals);
    const degrees = y.length - 3;
    const covariances = [
      bread.clone().mul(residuals.reduce((total, e, i) => total + weights[i] * e * e, 0) / degrees),
      bread
        .mmul(scores.transpose().mmul(scores))
        .mmul(bread)
        .mul(y.length / degrees),
    ];
    covariances.forEach((covariance, isRobust) => {
      const { fixed } = fitLeastSquares(frame, "y ~ x + I(year - 2000)", {
        weights: "income",
        robust: isRobust === 1,
      }).report;
      expect(fixed).toHaveLength(3);
      fixed.forEach(({ estimate, se }, j) => {
        expect(estimate).toBeCloseTo(slopes.get(j, 0), 8);
        expect(se).toBeCloseTo(Math.sqrt(covariance.get(j, j)), 8);
      });
    });
  });

  it("absorbs fixed effects as indicator columns would", () => {
    const absorbed = fitLeastSquares(frame, "y ~ x + z | a + b + c").report;
    const explicit = fitLeastSquares(frame, "y ~ x + z + factor(a) + factor(b) + factor(c)").report;
    expect(absorbed.fixed.map(({ term }) => term)).toEqual(["x", "z"]);
    absorbed.fixed.forEach(({ estimate, se }, j) => {
      expect(estimate).toBeCloseTo(explicit.fixed[j + 1].estimate, 9);
      expect(se).toBeCloseTo(explicit.fixed[j + 1].se, 9);
    });
  });

  it("drops and names a column that the fixed effects explain", () => {
    expect(fitLeastSquares(frame, "y ~ x + t | a + t").report.droppedTerms).toEqual(["t"]);
  });

  it("removes singletons until none is left", () => {
    const toPartition = (codes: number[]) => ({
      codes: Int32Array.from(codes),
      levels: Math.max(...codes) + 1,
      firstRows: new Int32Array(),
    });
    const factors = [toPartition([0, 1, 1, 2, 2, 2]), toPartition([0, 0, 1, 1, 1, 1])];
    expect([...markSingletons(factors, 6)]).toEqual([1, 1, 1, 0, 0, 0]);
  });

  it.each([
    ["y ~ x + (1 | a)", {}, /no random term/],
    ["y ~ x | a | b", {}, /at most one bar/],
    ["y ~ x | a", { weights: "x" }, /must not be negative/],
    ["y ~ x | a", { cluster: "missing" }, /"missing", which is not a column/],
    ["y ~ poly(x) | a", {}, /poly\(x, 2\)/],
    ["y ~ x:offset(z)", {}, /term of its own/],
  ])("rejects %s with %o", (formula, options, message) => {
    expect(() => fitLeastSquares(frame, formula, options)).toThrow(message);
  });
});
