import { expect } from "vitest";

export function expectNear(actual: number | undefined, expected: number, margin: number) {
  expect(Math.abs(actual! - expected), `${actual} should be within ${margin} of ${expected}`).toBeLessThan(
    margin,
  );
}

export const coversValue = ({ lower, upper }: { lower: number; upper: number }, value: number) =>
  lower <= value && value <= upper;

export const listMissingParts = ({ missing }: { missing: { part: string }[] }) =>
  [...new Set(missing.map(({ part }) => part))].sort();
