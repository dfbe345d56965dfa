import { describe, expect, it } from "vitest";
import { compareRuns } from "./compare.ts";
import { runModel } from "./run.ts";
import { computeAnnualEffects } from "../testing/naive.ts";
import { buildPanel, type Row } from "../testing/panels.ts";
import { FIRST_YEAR, simulateScores } from "../testing/simulate-scores.ts";

const LAST_YEAR = FIRST_YEAR + 4;
const { rows } = simulateScores({ schools: 10, years: 5, teacher: 0.06, turnover: 0.1 });
const earlierRows = rows.filter(({ year }) => year < LAST_YEAR);

function fitRatings(inputRows: readonly Row[]) {
  const { estimates, summary } = runModel("teacher-year", buildPanel(inputRows)).result;
  return { estimates, variances: summary.variances };
}

const restateScores = (inputRows: readonly Row[]) =>
  inputRows.map((row, i) =>
    row.year === FIRST_YEAR + 1 && i % 9 === 0 ? { ...row, score: row.score + 15 } : row,
  );

describe("compareRuns", () => {
  const before = fitRatings(earlierRows);

  it("finds nothing between a run and itself", () => {
    expect(compareRuns(before, fitRatings(earlierRows))).toMatchObject({
      matched: before.estimates.length,
      ...{ added: 0, removed: 0, moved: 0, levelChanges: 0, largestChange: 0, changes: [], ratings: [] },
    });
  });

  it("splits each stored rating's change exactly", () => {
    const after = fitRatings(restateScores(rows));
    const { ratings } = compareRuns(before, after);
    expect(ratings.length).toBeGreaterThan(40);
    for (const { unitId, change, restatedInputs, reestimatedVariances, newYears } of ratings) {
      const [from, to] = [before, after].map(({ estimates }) =>
        estimates.findLast((row) => row.unitId === unitId)!,
      );
      expect(change).toBeCloseTo(to.estimate! - from.estimate!, 14);
      expect(restatedInputs + reestimatedVariances + newYears).toBeCloseTo(change, 14);
    }
  });

  it("attributes no change to a cause that is absent", () => {
    const later = fitRatings(rows);
    const grown = compareRuns(before, later).ratings;
    expect(grown.filter(({ restatedInputs }) => restatedInputs !== 0)).toEqual([]);
    for (const { unitId, fromYear, before: start, reestimatedVariances } of grown) {
      const again = later.estimates.find(
        (row) => row.unitId === unitId && row.span === "to-date" && row.year === fromYear,
      );
      expect(start + reestimatedVariances).toBeCloseTo(again!.estimate!, 14);
    }
    const corrected = compareRuns(before, fitRatings(restateScores(earlierRows))).ratings;
    expect(corrected.filter(({ newYears }) => newYears !== 0)).toEqual([]);
    expect(corrected.some(({ restatedInputs }) => Math.abs(restatedInputs) > 0.01)).toBe(true);
  });

  it("counts added, removed and changed estimates and levels", () => {
    const after = fitRatings(restateScores(rows));
    const comparison = compareRuns(before, after);
    const kept = after.estimates.filter(({ year }) => year! < LAST_YEAR);
    const newEffects = computeAnnualEffects(rows, "teacher").filter(({ year }) => year === LAST_YEAR).length;
    expect(comparison).toMatchObject({ added: 2 * newEffects, removed: 0, matched: kept.length });
    expect(compareRuns(after, before)).toMatchObject({ added: 0, removed: 2 * newEffects });
    const findPrevious = (row: (typeof kept)[number]) =>
      before.estimates.find(
        ({ unitId, span, year }) => unitId === row.unitId && span === row.span && year === row.year,
      )!;
    expect(comparison.levelChanges).toBe(kept.filter((row) => row.level !== findPrevious(row).level).length);
    expect(comparison.largestChange).toBe(
      Math.max(...kept.map((row) => Math.abs(row.estimate! - findPrevious(row).estimate!))),
    );
  });
});
