import { expect } from "vitest";
import type { Estimate, ModelRun, Span } from "../results/result.ts";

type ValueField = "students" | "raw" | "rawSe" | "estimate" | "se" | "reliability";
type Expected = { unit: string; year?: number; grade?: number } & Partial<Record<ValueField, number>>;

export const filterBySpan = ({ result }: ModelRun, span: Span) =>
  result.estimates.filter((row) => row.span === span);

export const getVariance = ({ result }: ModelRun, source: string) =>
  result.summary.variances.find(({ name }) => name === source)!.variance;

export const countExclusions = ({ rows }: ModelRun) =>
  Object.fromEntries(rows.exclusions.map(({ reason, rows: count }) => [reason, count]));

/** Asserts that `estimates` has exactly the keys of `expected`, and each of its values to `digits` decimals. */
export function expectEstimates(estimates: readonly Estimate[], expected: readonly Expected[], digits = 9) {
  const byKey = new Map(estimates.map((row) => [`${row.unitId} ${row.year} ${row.grade}`, row]));
  expect(expected.length).toBeGreaterThan(0);
  expect(estimates).toHaveLength(expected.length);
  for (const row of expected) {
    const key = `${row.unit} ${row.year ?? null} ${row.grade ?? null}`;
    for (const field of ["students", "raw", "rawSe", "estimate", "se", "reliability"] as const)
      if (field in row)
        expect(byKey.get(key)?.[field] ?? NaN, `${field} of ${key}`).toBeCloseTo(row[field]!, digits);
  }
}
