import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Random } from "../../statistics/random.ts";
import { type Cell, toFrame, shuffleTable, simulateTable, type Table, toTable } from "../testing/tables.ts";
import { fitFormula, type FormulaOptions } from "./fit-formula.ts";

const table = simulateTable(1);
const fitTable = (formula: string, options?: FormulaOptions, data = table) =>
  fitFormula(toFrame(data), formula, options);
const getReport = (formula: string, data?: Table) => fitTable(formula, {}, data).report;
const listTerms = (formula: string) => getReport(formula).fixed.map(({ term }) => term);

function generateTable(rows: number, createRow: (row: number, random: Random) => Record<string, Cell>) {
  const random = new Random(1);
  return toTable(Array.from({ length: rows }, (_, row) => createRow(row, random)));
}

/** In each of 20 groups the ten residuals are −4.5 to 4.5, so the mean squares are known exactly. */
function createBalancedTable(getEffect: (group: number) => number) {
  return generateTable(200, (row) => ({
    g: row % 20,
    y: getEffect(row % 20) + Math.floor(row / 10 / 2) - 4.5,
  }));
}
const WITHIN = 55 / 6;

describe("columns", () => {
  // As R's model.matrix() names and orders them.
  it.each([
    ["x * f", "(Intercept) x flow fmid x:flow x:fmid"],
    ["f * h", "(Intercept) flow fmid hyes flow:hyes fmid:hyes"],
    ["0 + x + f + h", "x fhigh flow fmid hyes"],
    ["f / x", "(Intercept) flow fmid fhigh:x flow:x fmid:x"],
    ["0 + f:h", "fhigh:hno flow:hno fmid:hno fhigh:hyes flow:hyes fmid:hyes"],
    ["I(t>2) + factor(t>0)", "(Intercept) I(t > 2)TRUE factor(t > 0)TRUE"],
    ["factor(t)", "(Intercept) factor(t)1 factor(t)2 factor(t)3 factor(t)4"],
  ])("of %s are %s", (right, names) => {
    expect(listTerms(`y ~ ${right} + (1 | a)`).join(" ")).toBe(names);
  });

  it("are computed with R's precedence", () => {
    const precomputed = table.x.map((x, row) => -(Number(x) ** 2) + Number(table.t[row]) / 2 ** 3);
    expect(getReport("y ~ I(-x^2 + t / 2^3) + (1 | a)").objective).toBeCloseTo(
      getReport("y ~ w + (1 | a)", { ...table, w: precomputed }).objective,
      9,
    );
  });

  it.each([5, -2, 0.5, -1.5])("are raised to the power %d", (exponent) => {
    const w = table.income.map((income) => Number(income) ** exponent);
    const [actual, expected] = [`I(income^${exponent})`, "w"].map((x) =>
      getReport(`y ~ ${x} + (1 | a)`, { ...table, w }),
    );
    expect(actual.fixed[1].estimate / expected.fixed[1].estimate).toBeCloseTo(1, 9);
  });

  it("lose the rows with a missing value, which are counted", () => {
    const f = table.f.map((cell, row) => (row < 30 ? null : cell));
    const isComplete = (_: Cell, row: number) => row >= 30 && table.gaps[row] !== null;
    const complete = Object.fromEntries(
      Object.entries(table).map(([name, cells]) => [name, cells.filter(isComplete)]),
    );
    const { report: actual, missing } = fitTable("y ~ f + gaps + (1 | a)", {}, { ...table, f });
    const droppedRows = 400 - complete.y.length;
    expect(actual).toEqual({ ...getReport("y ~ f + gaps + (1 | a)", complete), droppedRows });
    expect(missing).toEqual([
      { reason: "no f", rows: 30 },
      { reason: "no gaps", rows: droppedRows - 30 },
    ]);
  });
});

describe("a balanced one-way layout", () => {
  it.each([1, 1e3])("gives the analysis-of-variance estimates, with groups %d apart", (step) => {
    const { random, residualVariance, converged } = getReport(
      "y ~ (1 | g)",
      createBalancedTable((group) => group * step),
    );
    expect(converged).toBe(true);
    expect(residualVariance / WITHIN).toBeCloseTo(1, 3);
    expect(random[0].variance / (35 * step ** 2 - WITHIN / 10)).toBeCloseTo(1, 3);
  });

  it("shrinks each group's mean by its reliability", () => {
    const { modes } = fitTable(
      "y ~ (1 | g)",
      { modesOf: ["g"] },
      createBalancedTable((group) => group),
    );
    const reliability = 1 - WITHIN / 10 / 35;
    expect(modes.map(({ level }) => level)).toEqual(Array.from({ length: 20 }, (_, group) => `${group}`));
    modes.forEach(({ mode, sd }, group) => {
      expect(mode).toBeCloseTo(reliability * (group - 9.5), 3);
      expect(sd).toBeCloseTo(Math.sqrt((reliability * WITHIN) / 10), 3);
    });
  });
});

describe("the order of the rows", () => {
  it.each([
    "y ~ scale(x) * f + gaps + (x | a) + (1 | b)",
    "y ~ year + (1 | a/sub) + (0 + x | c)",
    "t ~ h + (1 | c)",
  ])("changes no bit of %s", async (formula) => {
    const expected = fitTable(formula, { modesOf: "all" });
    await fc.assert(
      fc.property(fc.nat(), (seed) => {
        expect(fitTable(formula, { modesOf: "all" }, shuffleTable(table, seed))).toEqual(expected);
      }),
      { seed: 1, numRuns: 5 },
    );
  });
});

describe("hard cases", () => {
  it("finds a variance of exactly zero, and adds a note", () => {
    const { report: actual, modes } = fitTable(
      "y ~ (1 | g)",
      { modesOf: "all" },
      createBalancedTable((group) => group / 100),
    );
    expect(actual).toMatchObject({ converged: true, singular: true, random: [{ variance: 0 }] });
    expect(actual.notes).toEqual([expect.stringMatching(/variance of g .* at zero/)]);
    expect(modes.every(({ mode, sd }) => mode === 0 && sd === 0)).toBe(true);
  });

  it.each([1, -1])("finds a correlation of %d, and adds a note", (sign) => {
    const pattern = [1, -1, 0, -1, 1];
    const data = generateTable(100, (row) => {
      const [g, x] = [row % 20, Math.floor(row / 20) - 2];
      return { g, x, y: g + sign * 0.3 * g * x + pattern[x + 2] };
    });
    const { converged, singular, correlations, notes } = getReport("y ~ x + (x | g)", data);
    expect([converged, singular]).toEqual([true, true]);
    expect(correlations[0].correlation).toBeCloseTo(sign, 10);
    expect(notes).toEqual([expect.stringMatching(/perfectly correlated/)]);
  });

  it("drops and names constant and collinear columns", () => {
    const actual = getReport("y ~ x + I(0*x + 3) + z + I(x - 2*z) + f + I(f == 'low') + (1 | a)");
    expect(actual.droppedTerms).toEqual(["I(0 * x + 3)", "I(x - 2 * z)", 'I(f == "low")TRUE']);
    expect(actual.objective).toBeCloseTo(getReport("y ~ x + z + f + (1 | a)").objective, 7);
  });

  it("is indifferent to the scale and the origin of every column", async () => {
    const plain = fitTable("y ~ x + z + (x | a) + (1 | b)", { method: "ML" }).report;
    const magnitudes = fc.integer({ min: -9, max: 9 }).map((power) => 10 ** power);
    await fc.assert(
      fc.property(magnitudes, magnitudes, fc.constantFrom(0, 2020, -1e6), (ofY, ofX, origin) => {
        const x = `I((x + ${origin}) * ${ofX})`;
        const actual = fitTable(`I((y + ${origin}) * ${ofY}) ~ ${x} + z + (${x} | a) + (1 | b)`, {
          method: "ML",
        }).report;
        expect(actual.objective - 800 * Math.log(ofY)).toBeCloseTo(plain.objective, 5);
        expect(actual.fixed[1].t).toBeCloseTo(plain.fixed[1].t, 4);
        expect((actual.random[1].sd * ofX) / ofY).toBeCloseTo(plain.random[1].sd, 4);
      }),
      { seed: 1, numRuns: 15 },
    );
  });

  it("fits the square of a calendar year", () => {
    const [raw, centred] = ["year", "t"].map((x) => getReport(`y ~ ${x} + I(${x}^2) + (1 | a)`));
    expect(raw.fixed[2].t).toBeCloseTo(centred.fixed[2].t, 6);
    expect(raw.objective).toBeCloseTo(centred.objective, 6);
  });

  const degenerateTable = generateTable(60, (row, random) => {
    const g = row % 6;
    return {
      y: random.drawNormal(),
      x: row / 7,
      g,
      twin: `g${g}`,
      one: 1,
      row,
      pair: row >> 1,
      flat: 5,
      ofG: g * g,
    };
  });
  it.each([
    ["y ~ (1 | row)", /row has one row for each level/],
    ["y ~ (x | pair)", /60 random effects for 60 rows/],
    ["y ~ (1 | one)", /one has only one level/],
    ["y ~ (1 | g) + (1 | twin)", /divide the rows in the same way/],
    ["y ~ twin + (1 | g)", /already give each level of g its own effect/],
    ["y ~ (flat | g)", /flat is constant/],
    ["flat ~ x + (1 | g)", /no spread/],
    ["row ~ x + (1 | g)", /fit the response exactly/],
    ["ofG ~ x + (1 | g)", /no residual variance/],
  ])("rejects %s with its cause", (formula, cause) => {
    expect(() => getReport(formula, degenerateTable)).toThrow(cause);
  });

  it("rejects data in which no row is complete", () => {
    expect(() =>
      getReport("y ~ x + (1 | g)", { ...degenerateTable, x: degenerateTable.x.map(() => null) }),
    ).toThrow(/60 have no x/);
  });

  it("adds a note when variances are not identified", () => {
    const data = generateTable(300, (row, random) => {
      const g = row % 30;
      return { g, urban: g % 2, y: 2 * Math.sin(g * g) + random.drawNormal() };
    });
    expect(getReport("y ~ urban + (urban | g)", data).notes).toEqual([
      expect.stringMatching(/cannot tell some/),
    ]);
  });

  it("adds a note when crossed levels fall into sets that share no rows", () => {
    const data = generateTable(200, (row, random) => {
      const [a, b] = ["a", "b"].map((name) => `${name}${row % 2}-${random.drawInteger(5)}`);
      return { a, b, g: row % 7, y: random.drawNormal() };
    });
    expect(getReport("y ~ (1 | a) + (1 | b)", data).notes.join()).toMatch(/a and b fall into 2 sets/);
    const fixed = getReport("y ~ a + b + (1 | g)", data);
    expect(fixed.notes.join()).toMatch(/only within a set/);
    expect(fixed.droppedTerms).toHaveLength(1);
    expect(getReport("y ~ (1 | a) + (1 | b)").notes.join()).not.toMatch(/sets/);
  });

  it("reports a fit that reaches maxIterations as not converged", () => {
    const { converged, notes } = fitTable("y ~ x + (x | a) + (x | b)", { maxIterations: 1 }).report;
    expect(converged).toBe(false);
    expect(notes).toEqual([expect.stringMatching(/did not converge/)]);
  });

  it("rejects a crossing that is too large before its first step, with its size", () => {
    const data = generateTable(20_000, (row, random) => ({
      y: random.drawNormal(),
      a: row % 2000,
      b: random.drawInteger(1000),
    }));
    const onProgress = () => expect.unreachable();
    expect(() => fitTable("y ~ (1 | a) + (1 | b)", { maxBytes: 4e6, onProgress }, data)).toThrow(
      /20000 rows.*2000 of a, 1000 of b.*at least \d+ MB.*limit is 4 MB/,
    );
  });

  it("rejects a fixed factor that is too large", () => {
    const data = generateTable(30_000, (row, random) => ({
      y: random.drawNormal(),
      g: row % 9,
      id: `s${row}`,
    }));
    expect(() => getReport("y ~ id + (1 | g)", data)).toThrow(
      /30000 fixed columns it needs at least 7\.\d GB/,
    );
  });
});

describe("comparison", () => {
  const [small, large] = ["y ~ x + (1 | a)", "y ~ x + f + (1 | a)"];

  it("refits by maximum likelihood and tests the added terms", () => {
    const [first, second] = [small, large].map((formula) => fitTable(formula, { method: "ML" }).report);
    const { method, comparison } = fitTable(large, { compareWith: [small] }).report;
    const chiSquare = first.objective - second.objective;
    expect(method).toBe("REML");
    expect(comparison.map(({ formula, parameters, df }) => [formula, parameters, df])).toEqual([
      [small, 4, null],
      [large, 6, 2],
    ]);
    expect(comparison[1].chiSquare).toBeCloseTo(chiSquare, 7);
    // On two degrees of freedom the tail of χ² is exponential.
    expect(comparison[1].p).toBeCloseTo(Math.exp(-chiSquare / 2), 7);
    expect(comparison[1].aic).toBeCloseTo(second.objective + 12, 7);
    expect(comparison[1].bic).toBeCloseTo(second.objective + 6 * Math.log(400), 7);
  });

  it("fits every model to the rows that all can use", () => {
    const { observations } = fitTable(small, { compareWith: ["y ~ x + gaps + (1 | a)"] }).report;
    expect(observations).toBe(table.gaps.filter((cell) => cell !== null).length);
  });

  it("tests a correlation, and warns only where a variance is added", () => {
    const notes = (formula: string) =>
      fitTable("y ~ x + (x | a)", { compareWith: [formula] }).report.notes.join();
    expect(fitTable("y ~ x + (x | a)", { compareWith: ["y ~ x + (x || a)"] }).report.comparison[1].df).toBe(
      1,
    );
    expect(notes("y ~ x + (x || a)")).not.toMatch(/conservative/);
    expect(notes(small)).toMatch(/conservative/);
  });

  it("tests models that are nested by what their columns span, however they are written", () => {
    const { comparison } = fitTable("y ~ t + (1 | a)", { compareWith: ["y ~ factor(t) + (1 | a)"] }).report;
    expect(comparison[1]).toMatchObject({ df: 3, p: expect.any(Number) });
  });

  it("gives no p for models that are not nested", () => {
    const { comparison, notes } = fitTable(small, { compareWith: ["y ~ z + f + (1 | a)"] }).report;
    expect(comparison[1].p).toBeNull();
    expect(notes.join()).toMatch(/compare them by AIC or BIC/);
  });

  it("rejects different responses", () => {
    expect(() => fitTable(small, { compareWith: ["z ~ x + (1 | a)"] })).toThrow(/same response/);
  });
});
