import { inverse, Matrix } from "ml-matrix";
import { describe, expect, it } from "vitest";
import { applyCongruence } from "../../linalg/small-matrix.ts";
import { getRandomColumns, type MixedDesign } from "../common/design.ts";
import { parseFormula } from "../formula/formula.ts";
import { ModelFrame } from "../formula/model-frame.ts";
import { buildDesign } from "../formula/model-matrix.ts";
import { prepareDesign } from "../fit/prepare.ts";
import { buildLikelihoodProblem } from "../fit/problem.ts";
import type { FitMethod } from "../common/result.ts";
import { DESIGNS, simulateDesign } from "../testing/designs.ts";
import { fitNaively } from "../testing/naive.ts";
import { toFrame, simulateTable } from "../testing/tables.ts";
import { computeDerivatives } from "./derivatives.ts";
import { evaluateLikelihood } from "./likelihood.ts";

function computeObjective(design: MixedDesign, ratios: Matrix[], method: FitMethod) {
  const prepared = prepareDesign(design);
  const onBases = ratios.map((ratio, t) => applyCongruence(inverse(prepared.bases[t].toOriginal), ratio));
  return evaluateLikelihood(buildLikelihoodProblem(prepared, method), onBases)!.objective;
}

/** Far from any optimum, and with correlations. */
function buildFixedRatios({ random }: MixedDesign) {
  return random.map(getRandomColumns).map(({ length }, t) =>
    Matrix.eye(length)
      .add(0.5)
      .mul(0.3 + t),
  );
}

// From lme4 2.0.6: lmer(formula, data, REML, devFunOnly = TRUE)(c(0.8, -0.3, 0.5, 1.2)), on csvOf(simulatedTable(1)).
it.each([
  ["REML", 1538.175175323],
  ["ML", 1533.7094370142],
] as const)("has lme4's %s objective at a fixed θ", (method, pinned) => {
  const formula = parseFormula("y ~ x + f + (x | a) + (1 | b)");
  const design = buildDesign(formula, new ModelFrame(toFrame(simulateTable(1)), [formula]));
  const lambda = new Matrix([
    [0.8, 0],
    [-0.3, 0.5],
  ]);
  const ratios = [lambda.mmul(lambda.transpose()), new Matrix([[1.2 ** 2]])];
  expect(computeObjective(design, ratios, method)).toBeCloseTo(pinned, 8);
});

describe.each(Object.keys(DESIGNS))("%s, at a fixed θ", (name) => {
  const design = simulateDesign(name, 1);
  const methods: FitMethod[] = design.absorbed ? ["REML"] : ["REML", "ML"];
  const ratios = buildFixedRatios(design);

  it.each(methods)("has the dense %s objective", (method) => {
    const { objective } = fitNaively(
      design,
      ratios.map((ratio) => ratio.to2DArray()),
      method,
    );
    expect(computeObjective(design, ratios, method)).toBeCloseTo(objective, 8);
  });

  it.each(methods)("has the %s gradient that differences give", (method) => {
    const problem = buildLikelihoodProblem(prepareDesign(design), method);
    const { scores } = computeDerivatives(problem, evaluateLikelihood(problem, ratios)!);
    scores.forEach(({ expected, observed }, t) => {
      const direction = Matrix.ones(expected.rows, expected.rows).set(0, 0, -2);
      const evaluateStep = (step: number) =>
        evaluateLikelihood(problem, ratios.with(t, Matrix.mul(direction, step).add(ratios[t])))!.objective;
      expect(Matrix.sub(expected, observed).dot(direction)).toBeCloseTo(
        (evaluateStep(1e-5) - evaluateStep(-1e-5)) / 2e-5,
        5,
      );
    });
  });

  it("merges levels only in the designs whose name contains the word merged", () => {
    const { terms } = buildLikelihoodProblem(prepareDesign(design), "REML").system;
    expect(terms.some(({ repeats }) => repeats.length > 0)).toBe(name.includes("merged"));
  });
});
