import type { Regression } from "../../regression/index.ts";
import type { Coefficient } from "../../results/summary.ts";

export function listRegressionCoefficients(
  { names, coefficients, covariance }: Regression,
  cell: Pick<Coefficient, "subject" | "year" | "grade">,
): Coefficient[] {
  return names.map((term, i) => {
    const se = Math.sqrt(Math.max(0, covariance[i * names.length + i]));
    return { term, ...cell, estimate: coefficients[i], se };
  });
}
