import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Random, sumBy } from "../statistics/index.ts";
import { buildSplineTerm, chooseKnots, evaluateTerm, fitQuantiles } from "./index.ts";

function encode(values: number[]) {
  const distinct = Float64Array.from(new Set(values)).sort();
  return { codes: Int32Array.from(values, (value) => distinct.indexOf(value)), distinct };
}

function buildTerm(values: number[]) {
  const { codes, distinct } = encode(values);
  const counts = Int32Array.from(distinct, (level) => values.filter((value) => value === level).length);
  return buildSplineTerm(codes, distinct, chooseKnots(distinct, counts, 1000));
}

function fitResiduals(predictors: number[][], outcome: number[], probabilities: number[]) {
  const terms = predictors.map(buildTerm);
  const { codes, distinct } = encode(outcome);
  return fitQuantiles(terms, codes, distinct, probabilities).coefficients.map((coefficients) =>
    outcome.map(
      (y, row) => y - sumBy(terms, (term, i) => evaluateTerm(term, i, term.levels[row], coefficients)),
    ),
  );
}

const computeLoss = (residuals: number[], probability: number) =>
  sumBy(residuals, (residual) => residual * (probability - +(residual < 0)));

test("knots are type 7 quintiles, within boundaries a tenth beyond the range", () => {
  const knots = chooseKnots(Float64Array.of(0, 1, 4, 10), Int32Array.of(1, 1, 1, 1), 1000);
  expect([...knots]).toEqual([-1, -1, -1, -1, 0.6, 1.6, 3.4, 6.4, 11, 11, 11, 11]);
});

test("an outcome that is a cubic in each predictor is fitted exactly", () => {
  const random = new Random(1);
  const [x, z] = [0, 1].map(() => Array.from({ length: 300 }, () => random.drawNormal(1)));
  const outcome = x.map((value, row) => value ** 3 - 2 * z[row] ** 2);
  for (const residuals of fitResiduals([x, z], outcome, [0.1, 0.5, 0.9]))
    expect(Math.max(...residuals.map(Math.abs))).toBeLessThan(1e-8);
});

test("with three distinct predictor values, the loss is that of each value's own sample quantile", () => {
  const random = new Random(2);
  const x = Array.from({ length: 2000 }, (_, row) => row % 3);
  const outcome = x.map((value) => Math.min(12, Math.round(5 * value + random.drawNormal(4))));
  const probabilities = Array.from({ length: 20 }, (_, i) => (i + 0.5) / 20);
  fitResiduals([x], outcome, probabilities).forEach((residuals, i) => {
    const expected = sumBy([0, 1, 2], (value) => {
      const group = outcome.filter((_, row) => x[row] === value).sort((a, b) => a - b);
      const quantile = group[Math.floor(probabilities[i] * group.length)];
      return computeLoss(
        group.map((y) => y - quantile),
        probabilities[i],
      );
    });
    expect(computeLoss(residuals, probabilities[i])).toBeCloseTo(expected, 7);
  });
});

test("with ties, floors and ceilings, a quantile has the same loss alone as among its neighbours", async () => {
  const scenario = fc.record({
    seed: fc.nat(1e6),
    rowCount: fc.constantFrom(30, 200, 1500),
    step: fc.constantFrom(0.001, 0.1, 1),
    limit: fc.constantFrom(0.5, 1.5, 9),
    correlation: fc.constantFrom(0, 0.8, 1),
  });
  const probabilities = Array.from({ length: 50 }, (_, i) => (i + 0.5) / 50);
  await fc.assert(
    fc.property(scenario, ({ seed, rowCount, step, limit, correlation }) => {
      const random = new Random(seed);
      const ability = Array.from({ length: rowCount }, () => random.drawNormal(1));
      const drawScores = (weight: number) =>
        ability.map((value) => {
          const score = weight * value + random.drawNormal(Math.sqrt(1 - weight ** 2));
          return step * Math.round(Math.max(-limit, Math.min(limit, score)) / step);
        });
      const predictors = [drawScores(correlation), drawScores(correlation)];
      const outcome = drawScores(0.8);
      const fits = fitResiduals(predictors, outcome, probabilities);
      fits.forEach((residuals, i) => {
        // The optimality condition of the intercept.
        expect(residuals.filter((value) => value < -1e-6).length).toBeLessThanOrEqual(
          probabilities[i] * rowCount + 1e-9,
        );
        expect(residuals.filter((value) => value <= 1e-6).length).toBeGreaterThanOrEqual(
          probabilities[i] * rowCount - 1e-9,
        );
      });
      for (const i of [0, 13, 49]) {
        const [alone] = fitResiduals(predictors, outcome, [probabilities[i]]);
        expect(computeLoss(fits[i], probabilities[i])).toBeCloseTo(computeLoss(alone, probabilities[i]), 5);
      }
    }),
    { seed: 1, numRuns: 25 },
  );
});
