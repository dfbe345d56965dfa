import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ConditionalMode, fitFormula, type FitReport } from "@chalkline/estimation/internal";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { toCsv, toFrame, simulateTable } from "../../packages/estimation/src/mixed/testing/tables.ts";
import { runProgram } from "../benchmarks/measure.ts";
import { hasPeers, RSCRIPT } from "../benchmarks/peers.ts";

const FORMULAS = [
  "y ~ (1 | a) + (1 | b) + (1 | c)",
  "y ~ x * f + h + (1 | a/sub)",
  "y ~ x + (x | a) + (x | b)",
  "y ~ x + t + (x + t | a) + (1 | b)",
  "y ~ x + (x || a) + (0 + t | b)",
  "y ~ f + (f | b) + (1 | a)",
  "y ~ f/x + (1 | a:b)",
  "y ~ f:h + x + (1 | a) + (1 | a:sub) + (1 | c)",
  "y ~ x:f + f:h + I(x^2) + (1 | b)",
  "y ~ (x + f + h)^2 - x:h + (1 | a) - 1",
  "y ~ year + income + (1 | a) + (1 | b)",
  "y ~ gaps + log(income) + factor(t) + (1 + gaps | c)",
  "y ~ 0 + (1 | a)",
  "y ~ x + I(2 * x) + z + (1 | a) + (0 + x | a) + (0 + z | b)",
  "y ~ x * z + (x * z || b)",
  "y ~ t + (t | a/sub)",
  "y ~ I(x > 0) + scale(z) + (1 | c/b/sub)",
  "y ~ poly(x, 3) + offset(z) + (1 | a)",
];
const CASES = [1, 2, 3].flatMap((seed) =>
  FORMULAS.map((formula, i) => ({
    seed,
    formula,
    ml: (seed + i) % 3 === 0,
    weights: seed === 3 && [1, 2, 17].includes(i) ? "income" : undefined,
  })),
);

/** lme4 tells a group's second term apart as group.1. */
const getVarianceKey = ({ group, term, level }: { group: string; term: string; level?: string | null }) =>
  [group.replace(/\.\d$/, ""), term, level].join(" ");

describe.skipIf(!hasPeers)("beside lme4, on simulated data", () => {
  let directory: string;
  let references: (FitReport & { modes: ConditionalMode[] })[];

  beforeAll(() => {
    directory = mkdtempSync(join(tmpdir(), "chalkline-lme4-"));
    const cases = CASES.map((each) => ({ ...each, file: join(directory, `${each.seed}.csv`) }));
    for (const { file, seed } of cases) writeFileSync(file, toCsv(simulateTable(seed)));
    writeFileSync(join(directory, "cases.json"), JSON.stringify(cases));
    references = JSON.parse(
      runProgram(RSCRIPT, [join(import.meta.dirname, "lme4.R"), join(directory, "cases.json")]).stdout,
    );
  });
  afterAll(() => rmSync(directory, { recursive: true }));

  it.each(CASES.map((each, i) => ({ ...each, i })))(
    "$formula, seed $seed",
    ({ seed, formula, ml, weights, i }) => {
      const { report, modes } = fitFormula(toFrame(simulateTable(seed)), formula, {
        method: ml ? "ML" : "REML",
        modesOf: "all",
        weights,
      });
      const expected = references[i];
      expect([report.converged, report.observations]).toEqual([true, expected.observations]);
      for (const name of ["objective", "aic", "bic"] as const)
        expect(report[name]).toBeCloseTo(expected[name], 3);
      // The residual variance is on the scale of the weights.
      const scale = weights ? expected.residualVariance : 1;
      expect(report.residualVariance / scale).toBeCloseTo(expected.residualVariance / scale, 3);

      expect(report.fixed.map(({ term }) => term)).toEqual(expected.fixed.map(({ term }) => term));
      expected.fixed.forEach(({ estimate, se }, j) => {
        expect((report.fixed[j].estimate - estimate) / se).toBeCloseTo(0, 2);
        expect(report.fixed[j].se / se).toBeCloseTo(1, 2);
      });
      expect(report.random.map(getVarianceKey).sort()).toEqual(expected.random.map(getVarianceKey).sort());
      const variances = new Map(report.random.map((each) => [getVarianceKey(each), each.variance]));
      for (const each of expected.random)
        expect(Math.abs(variances.get(getVarianceKey(each))! - each.variance)).toBeLessThan(
          2e-3 * each.variance + 2e-5,
        );

      const byLevel = new Map(modes.map((each) => [getVarianceKey(each), each]));
      expect(byLevel.size).toBe(expected.modes.length);
      for (const each of expected.modes) {
        const { mode, sd } = byLevel.get(getVarianceKey(each))!;
        expect(Math.abs(mode - each.mode) + Math.abs(sd - each.sd)).toBeLessThan(2e-3);
      }
    },
  );
});
