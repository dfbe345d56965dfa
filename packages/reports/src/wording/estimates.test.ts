import { expect, test } from "vitest";
import { describeMultiYearPosition, formatSampleSize } from "./estimates.ts";

const describePosition = (estimate: number, annual: number[], students = 20 * annual.length) =>
  describeMultiYearPosition(
    { estimate, students },
    annual.map((value) => ({ estimate: value, students: 20 })),
  );

test("a multi-year result is explained only where it lies outside every single year as displayed", () => {
  expect(describePosition(-0.17, [-0.26, -0.32, -0.25])).toContain("closer to the average");
  expect(describePosition(0.33, [0.27, 0.3])).toContain("beyond any single year");
  expect(describePosition(0.1, [0.27, -0.3])).toBeNull();
  expect(describePosition(0.301, [0.27, 0.299])).toBeNull();
  expect(describePosition(0.1, [0.27])).toBeNull();
});

test("a multi-year result that counts years which are not displayed says so, and gives no other reason", () => {
  expect(describePosition(0.06, [-0.08, 0.01, 0.04], 157)).toMatch(/^This also counts years/);
});

test("a composite over several years does not call its count scores", () => {
  expect(formatSampleSize({ span: "TO_DATE", subject: "all", students: 40 })).toBe("40 student-years");
  expect(formatSampleSize({ span: "TO_DATE", subject: "math", students: 40 })).toBe("40 scores");
  expect(formatSampleSize({ span: "YEAR", subject: "all", students: 40 })).toBe("40 students");
});
