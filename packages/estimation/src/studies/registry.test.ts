import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ChalklineError } from "../errors/index.ts";
import type { StudyInput } from "../registry/index.ts";
import { simulateDistrict } from "../simulate/index.ts";
import { findStudy, runStudy, STUDIES } from "./registry.ts";
import { buildRatingsInput } from "./testing/ratings.ts";

const ON_RATINGS = ["stability", "tenure", "coherence"];
const ON_SCORES = STUDIES.filter(({ needsData }) => needsData).map(({ name }) => name);

/** Settings that a study requires, or that make it quick. */
const SETTINGS: Record<string, object> = {
  stability: { resamples: 100, fewestPairs: 3 },
  tenure: { resamples: 100, fewestPairs: 3 },
  "bias-lab": { schools: 10 },
  "mixed-model": { formula: "score ~ grade + (1 | student_id)" },
};

/** Runs a study, and asserts finite values that lie within their intervals, and rectangular tables. */
function expectValidResult(name: string, input: StudyInput) {
  const { result } = runStudy(name, input, SETTINGS[name]);
  const text = JSON.stringify(result, (_, field) => {
    const centre = field?.value ?? field?.slope ?? field?.r;
    // The fairness check has null bounds for a group too small for an interval.
    if ((field?.lower ?? centre) > centre + 1e-9 || (field?.upper ?? centre) < centre - 1e-9)
      throw new Error(`${name}: ${JSON.stringify(field)}`);
    return field;
  });
  const tables = findStudy(name).tables(result);
  expect(text + tables.map(({ title }) => title).join()).not.toMatch(/NaN|undefined|Infinity/);
  for (const { columns, rows } of tables)
    expect(rows.filter(({ length }) => length !== columns.length)).toEqual([]);
  return { result, tables };
}

/** The studies in `names` that return a valid result. The others must throw a ChalklineError that blames the data. */
function listCompletedStudies(names: readonly string[], input: StudyInput) {
  return names.filter((name) => {
    try {
      expectValidResult(name, input);
      return true;
    } catch (error) {
      if (!(error instanceof ChalklineError)) throw error;
      expect(error.code, `${name}: ${error.message}`).toBe("INSUFFICIENT_DATA");
      return false;
    }
  });
}

/** Guards a property test against passing only because its studies throw. */
function expectMostlyCompleted(names: readonly string[], completed: readonly string[], caseCount: number) {
  for (const name of names)
    expect(completed.filter((other) => other === name).length, name).toBeGreaterThan(caseCount / 2);
}

describe("on sufficient data", () => {
  const { panel } = simulateDistrict({ schools: 25, years: 8 });

  it.each(STUDIES.map(({ name }) => name))("%s returns a result and skips no analysis", (name) => {
    const { result, tables } = expectValidResult(name, { panel, runs: [] });
    expect(result.missing ?? []).toEqual([]);
    expect(tables.length).toBeGreaterThan(0);
  });
});

it("returns a valid result or INSUFFICIENT_DATA for any small or degenerate ratings file", async () => {
  const value = fc.constantFrom(0, 0, 1, 1, -1, 0.5, 100, NaN);
  const size = fc.constantFrom(0, 1, 30, NaN);
  const row = fc.record({
    unit: fc.nat(15),
    year: fc.constantFrom(2018, 2019, 2020, 2021, 2024),
    subject: fc.constantFrom("math", "math", "math", "reading"),
    estimate: value,
    se: size,
    students: size,
    percentile: size,
    multiYearEstimate: value,
    multiYearSe: size,
  });
  const rows = fc.uniqueArray(row, {
    minLength: 1,
    maxLength: 120,
    size: "max",
    selector: ({ unit, year, subject }) => `${unit} ${year} ${subject}`,
  });
  const completed: string[] = [];
  await fc.assert(
    fc.property(rows, fc.boolean(), (ratingRows, isConstant) => {
      const input = buildRatingsInput(
        isConstant ? ratingRows.map((item) => ({ ...item, estimate: 2 })) : ratingRows,
      );
      completed.push(...listCompletedStudies(ON_RATINGS, input));
    }),
    { numRuns: 40, seed: 1, endOnFailure: true },
  );
  expectMostlyCompleted(ON_RATINGS, completed, 40);
});

it("returns a valid result or INSUFFICIENT_DATA for any small district", async () => {
  const district = fc.record({
    seed: fc.nat(1000),
    schools: fc.integer({ min: 1, max: 4 }),
    years: fc.integer({ min: 2, max: 7 }),
    grades: fc.integer({ min: 2, max: 3 }),
    classSize: fc.constantFrom(5, 14),
    classesPerTeacher: fc.constantFrom(1, 2),
    turnover: fc.constantFrom(0, 0.3, 1),
    coTeaching: fc.constantFrom(0, 0.5, 1),
    persistentVariance: fc.constantFrom(0, 0.05),
    transientVariance: fc.constantFrom(0, 0.01),
  });
  const completed: string[] = [];
  await fc.assert(
    fc.property(district, (settings) => {
      const { panel } = simulateDistrict(settings);
      completed.push(...listCompletedStudies(ON_SCORES, { panel, runs: [] }));
    }),
    { numRuns: 12, seed: 1, endOnFailure: true },
  );
  expectMostlyCompleted(ON_SCORES, completed, 12);
});
