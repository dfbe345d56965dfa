import { expect, test } from "vitest";
import { estimateCovariance } from "./covariance.ts";

test("with a monotone pattern, EM gives the closed-form maximum likelihood estimate", () => {
  const x = [-2, -1, 0.5, 1, 3, -1.5, 2, -2];
  const y = [-1, -1.5, 1, 0, 2];
  const sumProducts = (a: number[], b: number[]) => a.reduce((total, value, i) => total + value * b[i], 0);
  const varianceX = sumProducts(x, x) / x.length;
  const slope = sumProducts(y, x) / sumProducts(x.slice(0, y.length), x);
  const residualVariance = (sumProducts(y, y) - slope * sumProducts(y, x)) / y.length;

  const { covariance, converged } = estimateCovariance([
    Float64Array.from(x),
    Float64Array.from(x, (_, i) => y[i] ?? NaN),
  ]);

  expect(converged).toBe(true);
  const expected = [
    varianceX,
    slope * varianceX,
    slope * varianceX,
    residualVariance + slope ** 2 * varianceX,
  ];
  expected.forEach((value, i) => expect(covariance[i]).toBeCloseTo(value, 7));
});
