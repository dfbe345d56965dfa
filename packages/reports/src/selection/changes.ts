import { Z_95 } from "@chalkline/estimation/internal";
import { roundAsDisplayed } from "../rounding.ts";
import type { Estimate } from "../types.ts";

type Annual = Pick<Estimate, "unitId" | "span" | "year" | "grade" | "estimate" | "se">;

/** `change` and `margin` are rounded as displayed, so that a row subtracts and agrees with its verdict. */
export interface Change<Item> {
  readonly before: Item;
  readonly after: Item;
  readonly change: number;
  /** Half the width of the 95% interval of `change`. */
  readonly margin: number;
}

/** The difference between two estimates as they are displayed. */
export function computeDisplayedChange(before: number, after: number): number {
  return roundAsDisplayed(roundAsDisplayed(after) - roundAsDisplayed(before));
}

/** Each unit's change, within a grade, from the year before `year`. */
export function computeYearChanges<Item extends Annual>(
  year: number,
  estimates: readonly Item[],
): Change<Item>[] {
  const selectAnnual = (targetYear: number): Item[] =>
    estimates.filter((row) => row.span === "YEAR" && row.year === targetYear);
  const earlier = selectAnnual(year - 1);
  return selectAnnual(year).flatMap((after) => {
    const before = earlier.find(({ unitId, grade }) => unitId === after.unitId && grade === after.grade);
    if (before?.estimate == null || before.se === null || after.estimate === null || after.se === null)
      return [];
    return {
      before,
      after,
      change: computeDisplayedChange(before.estimate, after.estimate),
      margin: roundAsDisplayed(Z_95 * Math.hypot(before.se, after.se)),
    };
  });
}
