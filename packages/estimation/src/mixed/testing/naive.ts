import { CholeskyDecomposition, inverse, Matrix } from "ml-matrix";
import {
  getRandomColumns,
  type FixedTerm,
  type Grouping,
  type MixedDesign,
  type RandomTerm,
} from "../common/design.ts";
import type { FitMethod } from "../common/result.ts";

type Square = readonly (readonly number[])[];

function buildIndicators({ codes, levels }: Grouping, values?: Float64Array): number[][] {
  return Array.from({ length: levels }, (_, level) =>
    Array.from(codes, (code, row) => (code === level ? (values?.[row] ?? 1) : 0)),
  );
}

function buildFixedColumns(term: FixedTerm, rows: number): number[][] {
  if (term.kind === "intercept") return [Array(rows).fill(1)];
  if (term.kind === "numeric") return [[...term.values]];
  if (term.kind === "perLevel") return [Array.from(term.grouping.codes, (code) => term.values[code])];
  return buildIndicators({ codes: term.codes, levels: term.names.length }, term.values);
}

/** Z′ for one term: a row for each level and column. */
function buildRandomRows(term: RandomTerm): Matrix {
  const byColumn = getRandomColumns(term).map(({ values }) => buildIndicators(term.grouping, values));
  return new Matrix(byColumn[0].flatMap((_, level) => byColumn.map((rows) => rows[level])));
}

function computeLogDeterminant(matrix: Matrix): number {
  const symmetric = Matrix.add(matrix, matrix.transpose()).div(2);
  const pivots = new CholeskyDecomposition(symmetric).lowerTriangularMatrix.diag();
  return pivots.reduce((total, pivot) => total + 2 * Math.log(pivot), 0);
}

/**
 * The textbook formulas, with V written out in full, at the given covariances over the residual variance.
 * X must have full rank. The columns of an absorbed factor come last.
 */
export function fitNaively(design: MixedDesign, ratios: readonly Square[], method: FitMethod) {
  const rows = design.response.length;
  const y = Matrix.columnVector([...design.response]);
  const xt = new Matrix([
    ...design.fixed.flatMap((term) => buildFixedColumns(term, rows)),
    ...(design.absorbed ? buildIndicators(design.absorbed) : []),
  ]);
  const terms = design.random.map((term, t) => {
    const zt = buildRandomRows(term);
    const g = Matrix.eye(term.grouping.levels).kroneckerProduct(new Matrix(ratios[t] as number[][]));
    return { zt, g, gzt: g.mmul(zt) };
  });
  const v = terms.reduce((total, { zt, gzt }) => total.add(zt.transpose().mmul(gzt)), Matrix.eye(rows));
  const precision = inverse(v);
  const information = xt.mmul(precision).mmul(xt.transpose());
  const beta = inverse(information).mmul(xt.mmul(precision.mmul(y)));
  const residuals = Matrix.sub(y, xt.transpose().mmul(beta));
  const degreesOfFreedom = method === "REML" ? rows - xt.rows : rows;
  const residualVariance = residuals.dot(precision.mmul(residuals)) / degreesOfFreedom;
  return {
    objective:
      computeLogDeterminant(v) +
      (method === "REML" ? computeLogDeterminant(information) : 0) +
      degreesOfFreedom * (1 + Math.log(2 * Math.PI * residualVariance)),
    residualVariance,
    beta: beta.to1DArray(),
    fixedCovariance: inverse(information).mul(residualVariance),
    effects: terms.map(({ g, gzt }) => ({
      modes: gzt.mmul(precision.mmul(residuals)).to1DArray(),
      sds: Matrix.sub(g, gzt.mmul(precision).mmul(gzt.transpose()))
        .diag()
        .map((variance) => Math.sqrt(residualVariance * Math.max(variance, 0))),
    })),
  };
}
