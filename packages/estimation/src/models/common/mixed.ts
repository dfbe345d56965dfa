import * as z from "zod";
import type { MixedFit } from "../../mixed/index.ts";
import { sum } from "../../statistics/index.ts";
import type { Coefficient, VarianceComponent } from "../../results/summary.ts";

export const maxIterations = z
  .int()
  .min(1)
  .max(1000)
  .default(200)
  .describe("The most steps toward the variances. A fit that needs more has not converged.");

/** Variances by name: of each random intercept, then of the residual. */
export function getVariances({ random, residualVariance }: MixedFit): Map<string, number> {
  const intercepts = random.map(({ group, covariance }) => [group, covariance[0][0]] as const);
  return new Map([...intercepts, ["residual", residualVariance]]);
}

/** Each variance with its share of the sum of `variances`. */
export function computeVarianceShares(variances: ReadonlyMap<string, number>): VarianceComponent[] {
  const total = sum([...variances.values()]);
  return [...variances].map(([name, variance]) => ({
    name,
    variance,
    share: total > 0 ? variance / total : null,
  }));
}

export function listMixedCoefficients(
  { fixed }: MixedFit,
  subject: string,
  year: number | null,
): Coefficient[] {
  return fixed.map(({ term, estimate, se }) => ({ term, subject, year, grade: null, estimate, se }));
}

/** A coefficient for each name, which is 0 for a column that was dropped or is a baseline. */
export function getCoefficients({ fixed }: MixedFit, names: readonly string[]): Float64Array {
  const byName = new Map(fixed.map(({ term, estimate }) => [term, estimate]));
  return Float64Array.from(names, (name) => byName.get(name) ?? 0);
}
