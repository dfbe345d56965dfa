import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fitLeastSquares, type RegressionReport } from "@chalkline/estimation/internal";
import { beforeAll, describe, expect, it } from "vitest";
import { simulateTable, toCsv, toFrame } from "../../packages/estimation/src/mixed/testing/tables.ts";
import { runProgram } from "../benchmarks/measure.ts";
import { hasPeers, RSCRIPT } from "../benchmarks/peers.ts";

const FORMULAS = [
  "y ~ x + f + income",
  "y ~ 0 + x + z",
  "y ~ x * f | a",
  "y ~ gaps + poly(z, 2) | a + b",
  "y ~ x + offset(z) | a^sub + b + c",
  "y ~ x | a^b + t",
];
const OPTIONS = [
  {},
  { robust: true, weights: "income" },
  { cluster: "a" },
  { cluster: "c", weights: "income" },
];
const CASES = FORMULAS.flatMap((formula) => OPTIONS.map((options) => ({ formula, options })));

describe.skipIf(!hasPeers)("beside fixest, on simulated data", () => {
  const table = simulateTable(1);
  let references: RegressionReport[];

  beforeAll(() => {
    using directory = mkdtempDisposableSync(join(tmpdir(), "chalkline-fixest-"));
    const [file, casesFile] = ["data.csv", "cases.json"].map((name) => join(directory.path, name));
    writeFileSync(file, toCsv(table));
    writeFileSync(
      casesFile,
      JSON.stringify(CASES.map(({ formula, options }) => ({ file, formula, ...options }))),
    );
    references = JSON.parse(runProgram(RSCRIPT, [join(import.meta.dirname, "fixest.R"), casesFile]).stdout);
  });

  it.each(CASES.map((each, i) => ({ ...each, i })))("$formula with $options", ({ formula, options, i }) => {
    const { observations, fixed } = fitLeastSquares(toFrame(table), formula, options).report;
    expect([observations, fixed.length]).toEqual([references[i].observations, references[i].fixed.length]);
    references[i].fixed.forEach(({ estimate, se, lower }, j) => {
      expect((fixed[j].estimate - estimate) / se).toBeCloseTo(0, 6);
      expect(fixed[j].se / se).toBeCloseTo(1, 6);
      expect((fixed[j].lower - lower) / se).toBeCloseTo(0, 5);
    });
  });
});
