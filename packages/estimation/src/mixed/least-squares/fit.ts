import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { ChalklineError } from "../../errors/index.ts";
import { computeDotProduct } from "../../linalg/index.ts";
import { MemoryLimit } from "../../linalg/memory.ts";
import type { Frame } from "../../panel/column.ts";
import { fitRegression, type NumericTerm } from "../../regression/index.ts";
import type { ReasonCount } from "../../results/trace.ts";
import { computeWeightedMean, sumBy, toFiniteOrNull } from "../../statistics/index.ts";
import { INTERCEPT } from "../common/design.ts";
import { isNestedIn, type Partition } from "../common/grouping.ts";
import { createFormulaError } from "../formula/expression.ts";
import { parseFormula, type Formula } from "../formula/formula.ts";
import { ModelFrame } from "../formula/model-frame.ts";
import { buildDenseColumns, buildResponse } from "../formula/model-matrix.ts";
import { Absorber, markSingletons } from "./absorb.ts";
import type { RegressionReport } from "./report.ts";

/** A column is collinear with the fixed effects if they leave less than this share of its variance. */
const ABSORBED_SHARE = 1e-11;

export interface LeastSquaresOptions {
  /** A column of non-negative weights. Rows with a weight of 0 are dropped. */
  readonly weights?: string;
  /** A column within whose values errors may be correlated. */
  readonly cluster?: string;
  /** Allows for unequal error variances. Clustered errors always do. */
  readonly robust?: boolean;
  readonly maxBytes?: number;
}

export interface LeastSquaresFit {
  readonly report: RegressionReport;
  /** Why rows were dropped. */
  readonly missing: readonly ReasonCount[];
}

/**
 * Fits a regression with any number of fixed effects, written as in fixest, with its defaults for singletons and
 * small-sample corrections.
 *
 * @param data Named columns, such as those from `readFrame`.
 * @param text The formula, such as `y ~ x | f1 + f2`. docs/engine.md gives the syntax.
 * @param options The columns of weights and clusters, and the kind of standard errors.
 * @throws A `ChalklineError` for an invalid formula, or for a model that is not identified or is too large.
 * @example
 * const frame = await readFrame("scores.csv");
 * const { report } = fitLeastSquares(frame, "score ~ grade | student_id", { cluster: "school_id" });
 * console.log(report.fixed);
 */
export function fitLeastSquares(
  data: Frame,
  text: string,
  options: LeastSquaresOptions = {},
): LeastSquaresFit {
  const formula = parseFormula(text);
  if (formula.random.length > 0) throw createFormulaError("A least-squares regression takes no random term.");
  const frame = new ModelFrame(data, [formula], options);
  const listFactors = (): Partition[] => formula.absorbed.map((group) => frame.getGrouping(group));
  frame.dropRows(markSingletons(listFactors(), frame.length), "alone in a level of a fixed effect");
  const factors = listFactors();
  const clusters = frame.getClusters();
  const weights = frame.getWeights() ?? new Float64Array(frame.length).fill(1);
  const response = buildResponse(formula, frame);
  const { outcome, terms, means } = removeFixedEffects(
    formula,
    frame,
    factors,
    { response, weights },
    options.maxBytes,
  );
  const regression = fitRegression({
    outcome,
    terms,
    weights,
    clusters: clusters?.codes,
    hasIntercept: false,
  });
  const { names, coefficients, residuals } = regression;

  // Fixed effects that are nested in the clusters cost no degree of freedom.
  const countedFactors = factors.filter((factor) => !clusters || !isNestedIn(factor, clusters.codes));
  const parameterCount =
    names.length + Number(factors.length > 0) + sumBy(countedFactors, ({ levels }) => levels - 1);
  const residualDegrees = frame.length - parameterCount;
  const degreesOfFreedom = clusters ? clusters.levels - 1 : residualDegrees;
  if (residualDegrees < 1 || degreesOfFreedom < 1)
    throw new ChalklineError(
      "NOT_IDENTIFIED",
      `Standard errors need more rows (${frame.length}) than parameters (${parameterCount})${clusters ? `, and at least 2 clusters (${clusters.levels})` : ""}.`,
    );
  const residualSquares = sumWeightedSquares(residuals, weights);
  const standardErrors = clusters ? "clustered" : options.robust ? "robust" : "iid";
  const covariance = standardErrors === "iid" ? regression.inverseProducts : regression.covariance;
  const scale =
    {
      iid: residualSquares,
      robust: frame.length,
      clustered: ((frame.length - 1) * (degreesOfFreedom + 1)) / degreesOfFreedom,
    }[standardErrors] / residualDegrees;

  const critical = tQuantile(0.975, degreesOfFreedom);
  const fixed = names.map((term, column) => {
    // The slopes' columns were centred, which moved the intercept.
    const contrast = Float64Array.from(names, (name, j) =>
      j === column ? 1 : term === INTERCEPT ? -(means.get(name) ?? 0) : 0,
    );
    const estimate = computeDotProduct(contrast, 0, coefficients, 0, names.length);
    const variance = sumBy(
      names,
      (_, j) =>
        contrast[j] &&
        contrast[j] * computeDotProduct(covariance, j * names.length, contrast, 0, names.length),
    );
    const se = Math.sqrt(Math.max(0, scale * variance));
    return { term, estimate, se, lower: estimate - critical * se, upper: estimate + critical * se };
  });
  const hasConstant = formula.fixed.intercept || factors.length > 0;
  const report: RegressionReport = {
    formula: formula.text,
    observations: frame.length,
    droppedRows: data.length - frame.length,
    standardErrors,
    clusters: clusters?.levels ?? null,
    degreesOfFreedom,
    rSquared: toFiniteOrNull(
      1 -
        residualSquares /
          sumWeightedSquares(hasConstant ? centreValues(response, weights) : response, weights),
    ),
    fixed,
    absorbed: factors.map(({ levels }, i) => ({ group: formula.absorbed[i].join("^"), levels })),
    droppedTerms: [...regression.dropped],
  };
  return { report, missing: frame.dropped };
}

/** The response and the columns, net of the fixed effects. With an intercept alone, the slopes' columns are centred on `means`. */
function removeFixedEffects(
  formula: Formula,
  frame: ModelFrame,
  factors: readonly Partition[],
  { response, weights }: Record<"response" | "weights", Float64Array>,
  maxBytes?: number,
): { outcome: Float64Array; terms: NumericTerm[]; means: Map<string, number> } {
  const intercept = formula.fixed.intercept || factors.length > 0;
  const columns = buildDenseColumns({ ...formula.fixed, intercept }, frame, (width) =>
    new MemoryLimit(`${frame.length} rows and ${width} columns`, maxBytes).checkDoubleCount(
      width ** 2 + 2 * frame.length * width,
    ),
  );
  const slopes = columns.flatMap(({ name, values }) => (values ? [{ name, values }] : []));
  const means = new Map(slopes.map(({ name, values }) => [name, computeWeightedMean(values, weights)]));
  if (!intercept) return { outcome: response, terms: slopes, means };

  const absorber = factors.length > 0 ? new Absorber(factors, weights) : null;
  const terms = slopes.map(({ name, values }) => {
    const centred = centreValues(values, weights);
    const residuals = absorber?.residualise(centred) ?? centred;
    const roundingError = Number.EPSILON ** 2 * frame.length * sumWeightedSquares(values, weights);
    const isAbsorbed =
      sumWeightedSquares(residuals, weights) <=
      ABSORBED_SHARE * sumWeightedSquares(centred, weights) + roundingError;
    return { name, values: isAbsorbed ? residuals.fill(0) : residuals };
  });
  if (absorber) return { outcome: absorber.residualise(response), terms, means };
  return {
    outcome: response,
    terms: [{ name: INTERCEPT, values: new Float64Array(frame.length).fill(1) }, ...terms],
    means,
  };
}

function centreValues(values: Float64Array, weights: Float64Array): Float64Array {
  const mean = computeWeightedMean(values, weights);
  const centred = new Float64Array(values.length);
  for (let row = 0; row < values.length; row++) centred[row] = values[row] - mean;
  return centred;
}

function sumWeightedSquares(values: Float64Array, weights: Float64Array): number {
  let total = 0;
  for (let row = 0; row < values.length; row++) total += weights[row] * values[row] * values[row];
  return total;
}
