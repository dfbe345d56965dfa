import { computePooledWeights } from "../common/pooling.ts";
import type { YearWeight } from "../../results/explanation.ts";
import {
  computeRating,
  findRatingVariances,
  computeYearResults,
  selectWindow,
  type AnnualRow,
} from "./multi-year.ts";

/** A multi-year rating, and what one more year did to it. */
export interface RatingYear {
  readonly year: number;
  readonly students: number;
  /** The year's own unshrunk result. */
  readonly result: number;
  readonly resultSe: number;
  readonly estimate: number;
  readonly se: number;
  readonly previous: number | null;
  /** `expiryChange` + `weight` × (`result` − `previous` − `expiryChange`). */
  readonly change: number | null;
  /** The years that `previous` counted and that are now outside `windowYears`. */
  readonly expiredYears: readonly number[];
  /** The part of `change` that comes from removing those years. */
  readonly expiryChange: number | null;
  /** This year's weight in the rating. The remainder, 1 − sum(`weights`), is the weight of the prior mean 0. */
  readonly weight: number;
  readonly weights: readonly YearWeight[];
  /** (`result` − `previous` − `expiryChange`) over its standard deviation under the model. Beyond ±2 is unusual. */
  readonly surprise: number | null;
  /** Why the rating changed, in plain words. */
  readonly reason: string;
}

/** Rebuilds one unit's ratings from its estimates and the run's variances. Empty if the run has no ratings. */
export function buildRatingHistory(
  estimates: readonly AnnualRow[],
  runVariances: Parameters<typeof findRatingVariances>[0],
  windowYears: number | null = null,
): RatingYear[] {
  const variances = findRatingVariances(runVariances);
  if (!variances) return [];
  const years = computeYearResults(estimates);
  const windows = years.map((_, i) => selectWindow(years.slice(0, i + 1), windowYears));
  const ratings = windows.map((counted) => computeRating(counted, variances));
  return years.map(({ year, students, result, variance }, i) => {
    const { estimate, se } = ratings[i];
    const previous = i > 0 ? ratings[i - 1].estimate : null;
    const weights = computePooledWeights(ratings[i]).map((weight, item) => ({
      year: windows[i][item].year,
      weight,
    }));
    const { weight } = weights[weights.length - 1];
    const expiredYears = (windows[i - 1] ?? [])
      .filter((item) => !windows[i].includes(item))
      .map((item) => item.year);
    const retained = windows[i].length > 1 ? computeRating(windows[i].slice(0, -1), variances) : null;
    const difference = retained && result - retained.estimate;
    return {
      year,
      students,
      result,
      resultSe: Math.sqrt(variance),
      estimate,
      se,
      previous,
      change: previous === null ? null : estimate - previous,
      expiredYears,
      expiryChange: previous === null ? null : (retained?.estimate ?? 0) - previous,
      weight,
      weights,
      surprise:
        retained && (result - retained.estimate) / Math.sqrt(retained.se ** 2 + variances.passing + variance),
      reason: describeExpiry(expiredYears) + describeRatingChange(difference, weight),
    };
  });
}

function describeExpiry(expiredYears: readonly number[]): string {
  if (expiredYears.length === 0) return "";
  return `The earlier rating was first recomputed without ${expiredYears.join(" and ")}, as only recent years count. `;
}

function describeRatingChange(difference: number | null, weight: number): string {
  const share = `${Math.round(100 * weight)}%`;
  if (difference === null)
    return `The rating starts from average and moves ${share} of the way toward this year's result, as one year is limited evidence.`;
  if (difference === 0)
    return "This year's result equals the earlier rating, so the rating stayed where it was.";
  const [side, moved] = difference > 0 ? ["above", "rose"] : ["below", "fell"];
  return `This year's result was ${side} the earlier rating, so the rating ${moved} by ${share} of the gap between them.`;
}
