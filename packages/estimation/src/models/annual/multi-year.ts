import { sumBy } from "../../statistics/index.ts";
import { poolObservations, type Pooled } from "../common/pooling.ts";
import { snapToZero } from "../common/shrinkage.ts";
import type { Effect } from "../../results/result.ts";
import type { VarianceComponent } from "../../results/summary.ts";

/** The fields of an estimate, stored or just fitted, that the multi-year rating reads. */
export type AnnualRow = Pick<Effect, "span" | "year" | "students" | "raw" | "rawSe">;

/** A unit's unshrunk result in one year, with its grades averaged by students. */
export interface YearResult<Row extends AnnualRow = AnnualRow> {
  readonly year: number;
  readonly students: number;
  readonly result: number;
  /** Its sampling variance. */
  readonly variance: number;
  readonly rows: readonly Row[];
}

export interface RatingVariances {
  /** Variance of the persistent component of a unit's effect. */
  readonly lasting: number;
  /** Variance of the year-specific component. */
  readonly passing: number;
}

/** Aggregates one unit's `estimates` by year, in ascending order. */
export function computeYearResults<Row extends AnnualRow>(estimates: readonly Row[]): YearResult<Row>[] {
  const annual = estimates.filter(
    ({ span, raw, rawSe }) => span === "year" && raw !== null && rawSe !== null,
  );
  if (annual.some(({ year }, i) => i > 0 && (year ?? 0) < (annual[i - 1].year ?? 0)))
    annual.sort((a, b) => (a.year ?? 0) - (b.year ?? 0));
  const years: YearResult<Row>[] = [];
  for (let first = 0, end = 0; first < annual.length; first = end) {
    const { year } = annual[first];
    let students = 0;
    let sumOverYears = 0;
    let squares = 0;
    for (; end < annual.length && annual[end].year === year; end++) {
      const row = annual[end];
      students += row.students;
      sumOverYears += row.students * (row.raw ?? 0);
      squares += (row.students * (row.rawSe ?? 0)) ** 2;
    }
    const rows = annual.slice(first, end);
    years.push({
      year: year ?? 0,
      students,
      result: sumOverYears / students,
      variance: squares / students ** 2,
      rows,
    });
  }
  return years;
}

/** Method-of-moments variances from each unit's yearly results. Null if no unit has two years. */
export function estimateRatingVariances(units: readonly (readonly YearResult[])[]): RatingVariances | null {
  const pairs = sumBy(units, ({ length }) => length * (length - 1));
  if (pairs === 0) return null;
  const sumOverYears = (getValue: (year: YearResult) => number): number =>
    sumBy(units, (years) => sumBy(years, getValue));
  const squares = sumOverYears(({ result }) => result * result);
  const lasting = (sumBy(units, (years) => sumBy(years, ({ result }) => result) ** 2) - squares) / pairs;
  const signal = (squares - sumOverYears(({ variance }) => variance)) / sumOverYears(() => 1);
  return { lasting: snapToZero(lasting), passing: Math.max(0, signal - lasting) };
}

/** Null for a run without a multi-year rating. */
export function findRatingVariances(
  variances: readonly Pick<VarianceComponent, "name" | "variance">[],
): RatingVariances | null {
  const [lasting, passing] = ["lasting", "passing"].map((name) =>
    variances.find((item) => item.name === name),
  );
  return lasting && passing ? { lasting: lasting.variance, passing: passing.variance } : null;
}

/** The posterior mean of a unit's persistent effect, given `years`. */
export function computeRating(years: readonly YearResult[], { lasting, passing }: RatingVariances): Pooled {
  return poolObservations(
    years,
    ({ result }) => result,
    ({ variance }) => passing + variance,
    lasting,
  );
}

/** Whether a multi-year rating of `ratingYear` covers `year`. A null `windowYears` covers every earlier year. */
export function isInWindow(year: number, ratingYear: number, windowYears: number | null): boolean {
  return year <= ratingYear && year > ratingYear - (windowYears ?? Infinity);
}

/** The members of the ascending `years` that the rating of the last one covers. */
export function selectWindow<Year extends { readonly year: number }>(
  years: readonly Year[],
  windowYears: number | null,
): Year[] {
  return years.filter(({ year }) => isInWindow(year, years[years.length - 1].year, windowYears));
}
