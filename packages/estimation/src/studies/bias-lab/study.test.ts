import { describe, expect, it } from "vitest";
import { computeMean, computeVariance } from "../../statistics/index.ts";
import { runStudy } from "../registry.ts";
import { coversValue, expectNear } from "../testing/expect.ts";

const THEORY = [
  ["randomized", 1],
  ["laggedGain", 0.72],
  ["laggedGainTrueEffect", 0],
  ["forecast", 1],
] as const;
const runSimulation = (settings: object) => runStudy("bias-lab", { runs: [] }, settings).result;

describe("at the paper's size", () => {
  const result = runSimulation({ seed: 7 });
  const [common, imperfect, serial] = result.sweeps.map(({ points }) => points);

  it.each(THEORY)("%s has the slope %d", (name, slope) => {
    expect(result).toMatchObject({ teachers: 40_000, studentsPerYear: 4_000_000 });
    expect(result[name].se).toBeLessThan(0.02);
    expectNear(result[name].slope, slope, 3 * result[name].se);
  });

  it("true bias is the share of value-added that is students' own growth", () => {
    for (const { sorting, trueBias } of [...common, ...imperfect, ...serial])
      expectNear(trueBias.value, (0.15 * sorting) / (0.1 + 0.15 * sorting), 0.02);
  });

  it("the plain test and the F-test signal bias where there is none", () => {
    expect(common[0].plain.lower).toBeGreaterThan(0.6);
    expect(result.teacherEffectsOnLaggedGain.p).toBeLessThan(0.001);
    expect(result.forecastControllingLaggedGain.upper).toBeLessThan(0.95);
  });

  it("the adjusted test is right under the assumed model, and wrong at a correlation of 0.67", () => {
    for (const { adjusted, trueBias } of common) expectNear(adjusted.value, trueBias.value, 0.03);
    for (const { adjusted, trueBias } of imperfect) expect(adjusted.upper).toBeLessThan(trueBias.lower - 0.1);
  });

  it("leaving three years out is right until shocks are serially correlated", () => {
    for (const { leaveThreeOut, trueBias } of [...common, ...imperfect])
      expectNear(leaveThreeOut.value, trueBias.value, 0.03);
    for (const { leaveThreeOut, trueBias } of serial)
      expect(leaveThreeOut.upper).toBeLessThan(trueBias.value);
  });
});

it("has errors that match the spread of its slopes over seeds", () => {
  const results = Array.from({ length: 60 }, (_, seed) =>
    runSimulation({ seed, schools: 40, sweepPoints: 2 }),
  );
  for (const [name, slope] of THEORY) {
    const slopes = results.map((result) => result[name].slope);
    const se = computeMean(results.map((result) => result[name].se));
    expectNear(computeMean(slopes), slope, (3 * se) / Math.sqrt(results.length));
    expectNear(Math.sqrt(computeVariance(slopes)) / se, 1, 0.3);
  }
  const covered = THEORY.flatMap(([name, slope]) =>
    results.map((result) => Number(coversValue(result[name], slope))),
  );
  expectNear(computeMean(covered), 0.95, 0.045);
});

it("is deterministic for a seed, and rejects a size over the limits", () => {
  expect(runSimulation({ seed: 3, schools: 10 })).toEqual(runSimulation({ seed: 3, schools: 10 }));
  expect(runSimulation({ seed: 3, schools: 10 }).forecast).not.toEqual(
    runSimulation({ seed: 4, schools: 10 }).forecast,
  );
  expect(() => runSimulation({ schools: 20_000, classSize: 60 })).toThrow(/limits are/);
});
