import { Cholesky, computeDotProduct } from "../../linalg/index.ts";
import { fitRegression, type Regression, type RegressionDesign } from "../../regression/index.ts";
import { sumBy } from "../../statistics/index.ts";
import type { FTest } from "./fields.ts";
import { testF } from "./inference.ts";
import { countDistinct } from "./indexes.ts";

/** A regression with cluster-robust (CR1) errors. Columns are numbered among those that were kept. */
export class ClusteredFit {
  readonly regression: Regression;
  readonly clusters: number;
  private readonly covariance: Float64Array;

  constructor(design: RegressionDesign & { readonly clusters: Int32Array }) {
    const { length } = design.outcome;
    this.regression = fitRegression(design);
    this.clusters = countDistinct(design.clusters);
    const correction =
      (this.clusters / (this.clusters - 1)) * ((length - 1) / this.regression.degreesOfFreedom);
    this.covariance = this.regression.covariance.map((value) => correction * value);
  }

  /** A weighted sum of the coefficients. */
  combine(getWeight: (column: number) => number): { value: number; se: number } {
    const { coefficients, names } = this.regression;
    const weights = coefficients.map((_, column) => getWeight(column));
    const size = names.length;
    const variance = sumBy(
      names,
      (_, i) => weights[i] * computeDotProduct(this.covariance, i * size, weights, 0, size),
    );
    return {
      value: computeDotProduct(weights, 0, coefficients, 0, size),
      se: Math.sqrt(Math.max(0, variance)),
    };
  }

  /** Wald's test that these coefficients are all 0. Null if there are none. */
  testJointly(columns: readonly number[]): FTest | null {
    const { coefficients, names } = this.regression;
    const block = Float64Array.from(
      columns.flatMap((i) => columns.map((j) => this.covariance[i * names.length + j])),
    );
    const factor = new Cholesky(block, columns.length);
    if (factor.kept.length === 0) return null;
    const tested = Float64Array.from(columns, (i) => coefficients[i]);
    const wald = computeDotProduct(tested, 0, factor.solve(tested), 0, columns.length);
    return testF(wald / factor.kept.length, factor.kept.length, this.clusters - 1);
  }
}
