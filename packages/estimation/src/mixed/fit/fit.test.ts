import * as fc from "fast-check";
import { Matrix } from "ml-matrix";
import { describe, expect, it } from "vitest";
import { Random } from "../../statistics/random.ts";
import type { MixedDesign } from "../common/design.ts";
import { fitMixedModel } from "./fit.ts";
import type { FitMethod, MixedFit } from "../common/result.ts";
import { DESIGNS, simulateDesign } from "../testing/designs.ts";
import { fitNaively } from "../testing/naive.ts";

function expectClose(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance = 1e-7) {
  expect(actual.length).toBe(expected.length);
  const errors = Array.from(
    actual,
    (value, i) => Math.abs(value - expected[i]) / (1 + Math.abs(expected[i])),
  );
  expect(Math.max(0, ...errors)).toBeLessThan(tolerance);
}

const getVarianceRatios = ({ random, residualVariance }: MixedFit) =>
  random.map(({ covariance }) => covariance.map((row) => row.map((entry) => entry / residualVariance)));

async function checkAcrossSeeds(
  name: string,
  check: (design: MixedDesign, method: FitMethod, seed: number) => void,
) {
  const property = fc.property(fc.nat(), fc.constantFrom("REML", "ML"), (seed, method) => {
    const design = simulateDesign(name, seed);
    check(design, design.absorbed ? "REML" : method, seed);
  });
  await fc.assert(property, { seed: 1, numRuns: 3, endOnFailure: true });
}

describe.each(Object.keys(DESIGNS))("%s", (name) => {
  it("matches the dense textbook formulas", () =>
    checkAcrossSeeds(name, (design, method) => {
      const fit = fitMixedModel(design, { method, effectsOf: design.random.map(({ group }) => group) });
      const naive = fitNaively(design, getVarianceRatios(fit), method);
      const last = fit.fixed.length - 1;
      expectClose([fit.objective, fit.residualVariance], [naive.objective, naive.residualVariance], 1e-9);
      expectClose([...fit.fixed.map(({ estimate }) => estimate), ...(fit.absorbedEffects ?? [])], naive.beta);
      expectClose(fit.fixedCovariance, naive.fixedCovariance.subMatrix(0, last, 0, last).to1DArray());
      fit.random.forEach(({ effects }, t) => {
        expectClose(effects!.modes, naive.effects[t].modes);
        expectClose(effects!.sds, naive.effects[t].sds, 1e-6);
      });
    }));

  it("stops where no nearby covariances have a better dense likelihood", () =>
    checkAcrossSeeds(name, (design, method, seed) => {
      const fit = fitMixedModel(design, { method });
      expect(fit.converged).toBe(true);
      const random = new Random(seed | 0);
      getVarianceRatios(fit).forEach((ratio, t, ratios) => {
        const drawNoise = () =>
          Matrix.rand(ratio.length, ratio.length, { random: () => random.drawNormal(0.01) });
        const [perturbation, added] = [drawNoise(), drawNoise()];
        const nearby = [1, -1]
          .map((sign) => Matrix.mul(perturbation, sign).add(Matrix.eye(ratio.length)))
          .map((a) => a.mmul(new Matrix(ratio)).mmul(a.transpose()));
        for (const other of [...nearby, added.mmul(added.transpose()).add(new Matrix(ratio))]) {
          const { objective } = fitNaively(design, ratios.with(t, other.to2DArray()), method);
          expect(objective).toBeGreaterThan(fit.objective - 1e-6);
        }
      });
    }));
});

describe("an inconsistent design", () => {
  const design = simulateDesign("three crossed factors", 1);
  const { response, random } = design;
  const buildTermsWithCode = (code: number) => [
    { group: "g", grouping: { levels: 30, codes: random[0].grouping.codes.with(4, code) } },
  ];

  it.each<[string, Partial<MixedDesign>, RegExp]>([
    ["no rows", { response: new Float64Array() }, /no rows/],
    ["no random term", { random: [] }, /needs a random term/],
    ["a short column", { response: response.slice(1) }, /110 rows, and the response 109/],
    ["a code past the levels", { random: buildTermsWithCode(30) }, /Row 5 of g/],
    ["a missing code", { random: buildTermsWithCode(-1) }, /Row 5 of g/],
    ["NaN in the response", { response: response.with(3, NaN) }, /the response is missing/],
    [
      "an infinite column",
      { fixed: [{ kind: "intercept" }, { kind: "numeric", name: "w", values: response.with(3, Infinity) }] },
      /of w is missing, infinite/,
    ],
  ])("is rejected for %s", (_, change, cause) => {
    expect(() => fitMixedModel({ ...design, ...change })).toThrow(cause);
  });
});
