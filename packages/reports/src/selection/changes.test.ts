import { expect, test } from "vitest";
import { computeYearChanges } from "./changes.ts";

const row = {
  unitId: "A",
  span: "YEAR",
  year: 2024,
  grade: 4,
  estimate: 0.054,
  se: 0.03,
} as const;

test("a change is the difference of the displayed estimates, against both years' errors", () => {
  const [{ change, margin }] = computeYearChanges(2025, [
    row,
    { ...row, year: 2025, estimate: 0.246, se: 0.04 },
  ]);
  expect(change).toBeCloseTo(0.2, 12);
  expect(margin).toBe(0.1);
});

test.each([{ grade: 5 }, { unitId: "B" }, { year: 2023 }, { span: "TO_DATE" }, { estimate: null }] as const)(
  "an earlier row with %o is no basis for a change",
  (other) => {
    expect(
      computeYearChanges(2025, [
        { ...row, ...other },
        { ...row, year: 2025 },
      ]),
    ).toEqual([]);
  },
);
