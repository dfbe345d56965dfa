import { expect, test } from "vitest";
import { selectUnratedEstimates } from "./estimates.ts";

const [rating, annual] = [
  { span: "TO_DATE", year: 2024 },
  { span: "YEAR", year: 2024 },
] as const;

test("a unit with no multi-year row is listed as unrated by its annual row", () => {
  const rows = [
    { ...rating, unitId: "A", estimate: 0.1 },
    { ...annual, unitId: "A", estimate: null },
    { ...annual, unitId: "B", estimate: null },
  ];
  expect(selectUnratedEstimates(rows, "TO_DATE")).toEqual([rows[2]]);
  expect(selectUnratedEstimates(rows, "YEAR")).toEqual([rows[1], rows[2]]);
});
