import { sumBy } from "@chalkline/estimation/internal";
import { formatSchoolYear } from "../format.ts";
import { roundToTotal } from "../rounding.ts";

export const SHRINKAGE_LABEL = "Pull toward the average";

export interface WeightRow {
  readonly label: string;
  readonly value: number;
}

/** `weights` and then the weight of the prior mean, rounded to `digits` decimals that add up to 1. */
function completeWeights(weights: readonly number[], digits: number): number[] {
  return roundToTotal([...weights, 1 - sumBy(weights, (weight) => weight)], 1, digits);
}

/** Each year's weight in a multi-year rating, latest first, in whole percentages that add up to 100. */
export function buildYearWeights(weights: readonly { year: number; weight: number }[]): WeightRow[] {
  const years = weights.toSorted((a, b) => b.year - a.year);
  const labels = [...years.map(({ year }) => formatSchoolYear(year)), SHRINKAGE_LABEL];
  return completeWeights(
    years.map(({ weight }) => weight),
    2,
  ).map((value, index) => ({ label: labels[index], value }));
}
