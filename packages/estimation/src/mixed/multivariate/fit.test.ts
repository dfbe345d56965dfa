import { CholeskyDecomposition, inverse, Matrix } from "ml-matrix";
import { describe, expect, it } from "vitest";
import { Random } from "../../statistics/index.ts";
import type { MultivariateDesign, MultivariateParameters } from "./design.ts";
import { fitMultivariateModel } from "./fit.ts";

const OUTCOME_COUNT = 3;
const LEVELS_PER_TERM = 8;
const RECORD_COUNT = 70;

/** Three layered terms, with shared memberships and missing outcomes. */
function simulateDesign(seed: number, freeLoadings: number[]): MultivariateDesign {
  const random = new Random(seed);
  const indexes = [0, 1, 2];
  const effects = Array.from({ length: 3 * LEVELS_PER_TERM }, () => random.drawNormal(0.5));
  const [starts, levels, weights, outcomes]: number[][] = [[0], [], [], []];
  for (let record = 0; record < RECORD_COUNT; record++) {
    const ability = random.drawNormal(0.6);
    let carried = 0;
    for (const term of indexes) {
      const first = random.drawInteger(LEVELS_PER_TERM);
      let own = 0;
      (random.drawBoolean(0.2) ? [0.7, 0.3] : [1]).forEach((weight, i) => {
        const level = term * LEVELS_PER_TERM + ((first + i) % LEVELS_PER_TERM);
        levels.push(level);
        weights.push(weight);
        own += weight * effects[level];
      });
      outcomes.push(
        term > 0 && random.drawBoolean(0.15) ? NaN : ability + 0.6 * carried + own + random.drawNormal(0.4),
      );
      carried += own;
    }
    starts.push(levels.length);
  }
  return {
    outcomeCount: OUTCOME_COUNT,
    outcomes: Float64Array.from(outcomes),
    terms: indexes.map((term) =>
      indexes.slice(term).map((outcome) => ({ outcome, loading: outcome - term })),
    ),
    levelTerms: Int32Array.from(effects.keys(), (level) => Math.floor(level / LEVELS_PER_TERM)),
    memberships: {
      starts: Int32Array.from(starts),
      levels: Int32Array.from(levels),
      weights: Float64Array.from(weights),
    },
    loadings: [1, 0.6, 0.6],
    freeLoadings,
  };
}

/** The restricted likelihood and the predictors, from the dense marginal covariance V = Z·G·Z′ + R. */
function evaluateDensely(
  design: MultivariateDesign,
  { variances, loadings, residualCovariance }: MultivariateParameters,
) {
  const { starts, levels, weights } = design.memberships;
  const cells = [...design.outcomes.keys()]
    .filter((i) => !Number.isNaN(design.outcomes[i]))
    .map((i) => ({
      record: Math.floor(i / OUTCOME_COUNT),
      outcome: i % OUTCOME_COUNT,
      value: design.outcomes[i],
    }));
  const z = Matrix.zeros(cells.length, design.levelTerms.length);
  cells.forEach(({ record, outcome }, row) => {
    for (let i = starts[record]; i < starts[record + 1]; i++) {
      const entry = design.terms[design.levelTerms[levels[i]]].find((each) => each.outcome === outcome);
      if (entry) z.set(row, levels[i], weights[i] * loadings[entry.loading]);
    }
  });
  const g = Matrix.diag(Array.from(design.levelTerms, (term) => variances[term]));
  const x = new Matrix(cells.map(({ outcome }) => [0, 1, 2].map((each) => Number(each === outcome))));
  const y = Matrix.columnVector(cells.map(({ value }) => value));
  const r = new Matrix(
    cells.map((a) =>
      cells.map((b) =>
        a.record === b.record ? residualCovariance[a.outcome * OUTCOME_COUNT + b.outcome] : 0,
      ),
    ),
  );
  const factorise = (matrix: Matrix) =>
    new CholeskyDecomposition(Matrix.add(matrix, matrix.transpose()).div(2));
  const getLogDeterminant = ({ lowerTriangularMatrix }: CholeskyDecomposition) =>
    lowerTriangularMatrix.diag().reduce((total, value) => total + 2 * Math.log(value), 0);
  const v = factorise(z.mmul(g).mmul(z.transpose()).add(r));
  const vx = v.solve(x);
  const xvx = x.transpose().mmul(vx);
  const project = (right: Matrix) =>
    v.solve(right).sub(vx.mmul(inverse(xvx)).mmul(vx.transpose().mmul(right)));
  const gz = g.mmul(z.transpose());
  return {
    objective:
      (cells.length - OUTCOME_COUNT) * Math.log(2 * Math.PI) +
      getLogDeterminant(v) +
      getLogDeterminant(factorise(xvx)) +
      y.transpose().mmul(project(y)).get(0, 0),
    getEffects: () => gz.mmul(project(y)).to1DArray(),
    getErrors: () =>
      Matrix.sub(g, gz.mmul(project(gz.transpose())))
        .diag()
        .map(Math.sqrt),
  };
}

describe.each([
  { seed: 1, freeLoadings: [] },
  { seed: 2, freeLoadings: [1, 2] },
])("a multivariate fit with the free loadings $freeLoadings", ({ seed, freeLoadings }) => {
  const design = simulateDesign(seed, freeLoadings);
  const fit = fitMultivariateModel(design, 100);

  it("has the dense model's objective, effects and prediction errors", () => {
    const dense = evaluateDensely(design, fit);
    expect(fit.converged).toBe(true);
    expect(fit.objective).toBeCloseTo(dense.objective, 8);
    dense.getEffects().forEach((effect, level) => expect(fit.effects[level]).toBeCloseTo(effect, 9));
    dense.getErrors().forEach((error, level) => expect(fit.predictionErrors[level]).toBeCloseTo(error, 9));
  });

  it("is at a minimum of the dense objective", () => {
    const neighbours = [-1e-3, 1e-3].flatMap((change) => [
      ...fit.variances.map((value, i) => ({ variances: fit.variances.with(i, value + change) })),
      ...freeLoadings.map((i) => ({ loadings: fit.loadings.with(i, fit.loadings[i] + change) })),
      ...[[0], [1, 3], [5, 7], [8]].map((indexes) => ({
        residualCovariance: fit.residualCovariance.map(
          (value, i) => value + (indexes.includes(i) ? change : 0),
        ),
      })),
    ]);
    for (const neighbour of neighbours)
      expect(evaluateDensely(design, { ...fit, ...neighbour }).objective).toBeGreaterThan(fit.objective);
  });
});
