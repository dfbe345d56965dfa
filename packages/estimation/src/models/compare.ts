import { computeCorrelation, toFiniteOrNull } from "../statistics/index.ts";
import {
  computeRating,
  findRatingVariances,
  computeYearResults,
  selectWindow,
  type RatingVariances,
  type YearResult,
} from "./annual/multi-year.ts";
import type { Estimate } from "../results/result.ts";

/** Differences smaller than this are rounding. */
const CHANGE_TOLERANCE = 1e-12;

export type ComparedEstimate = Pick<
  Estimate,
  | "unitId"
  | "span"
  | "year"
  | "grade"
  | "students"
  | "raw"
  | "rawSe"
  | "estimate"
  | "se"
  | "level"
  | "percentile"
>;

export interface ComparedRun<Row extends ComparedEstimate = ComparedEstimate> {
  readonly estimates: readonly Row[];
  readonly variances: Parameters<typeof findRatingVariances>[0];
  /** The summary's `windowYears`, if the run has one. */
  readonly windowYears?: number | null;
}

export interface EstimateChange<Row extends ComparedEstimate = ComparedEstimate> extends Pick<
  Estimate,
  "unitId" | "span" | "year" | "grade"
> {
  /** Null where only the other run has the row. */
  readonly before: Row | null;
  readonly after: Row | null;
  /** Null unless both runs show an estimate. */
  readonly change: number | null;
  readonly levelChanged: boolean;
}

/** The change in a unit's latest multi-year rating, and three parts that add up to it. */
export interface RatingChange {
  readonly unitId: string;
  readonly fromYear: number;
  readonly toYear: number;
  readonly before: number;
  readonly after: number;
  readonly change: number;
  /** From different results in the years through `fromYear`, with the earlier run's variances. */
  readonly restatedInputs: number;
  /** From then taking the later run's variances and window. */
  readonly reestimatedVariances: number;
  /** From then adding the years after `fromYear`, and removing those that leave the window. */
  readonly newYears: number;
}

export interface RunComparison<Row extends ComparedEstimate = ComparedEstimate> {
  readonly matched: number;
  readonly added: number;
  readonly removed: number;
  /** Of the matched rows: those whose estimate differs, and those whose growth level does. */
  readonly moved: number;
  readonly levelChanges: number;
  readonly largestChange: number;
  readonly correlation: number | null;
  /** Largest first, in both lists. What did not change is left out. */
  readonly changes: readonly EstimateChange<Row>[];
  readonly ratings: readonly RatingChange[];
}

/**
 * Compares two runs' estimates. It matches units by id, so the runs may come from different datasets.
 *
 * @param before The earlier run's estimates and variances.
 * @param after The later run's.
 * @example
 * const { panel } = simulateDistrict({ schools: 6, years: 3 });
 * const [before, after] = [{}, { removeCovariates: ["frl"] }].map((settings) => {
 *   const { estimates, summary } = runModel("teacher-year", panel, settings).result;
 *   return { estimates, variances: summary.variances };
 * });
 * console.log(compareRuns(before, after).levelChanges);
 */
export function compareRuns<Row extends ComparedEstimate>(
  before: ComparedRun<Row>,
  after: ComparedRun<Row>,
): RunComparison<Row> {
  // A unit has few rows, so a search among them is quicker than a string key for each.
  const unmatched = Map.groupBy(before.estimates, ({ unitId }) => unitId);
  const all = after.estimates.map((row) => {
    const candidates = unmatched.get(row.unitId) ?? [];
    const index = candidates.findIndex(
      ({ span, year, grade }) => year === row.year && grade === row.grade && span === row.span,
    );
    return buildEstimateChange(row, index < 0 ? null : candidates.splice(index, 1)[0], row);
  });
  const matched = all.filter((item) => item.before !== null);
  const removed = before.estimates.filter((row) => unmatched.get(row.unitId)?.includes(row));
  for (const row of removed) all.push(buildEstimateChange(row, row, null));

  const shownInBoth = matched.filter(({ change }) => change !== null);
  const changes = all
    .filter((item) => hasChanged(item) || item.levelChanged || !item.before || !item.after)
    .sort(compareByChangeDescending);
  return {
    matched: matched.length,
    added: after.estimates.length - matched.length,
    removed: removed.length,
    moved: matched.filter(hasChanged).length,
    levelChanges: matched.filter(({ levelChanged }) => levelChanged).length,
    largestChange: Math.abs(changes[0]?.change ?? 0),
    correlation: toFiniteOrNull(
      computeCorrelation(
        shownInBoth.map((item) => item.before?.estimate ?? 0),
        shownInBoth.map((item) => item.after?.estimate ?? 0),
      ),
    ),
    changes,
    ratings: computeRatingChanges(before, after),
  };
}

function buildEstimateChange<Row extends ComparedEstimate>(
  { unitId, span, year, grade }: Row,
  before: Row | null,
  after: Row | null,
): EstimateChange<Row> {
  const change = toFiniteOrNull((after?.estimate ?? NaN) - (before?.estimate ?? NaN));
  const levelChanged = before !== null && after !== null && before.level !== after.level;
  return { unitId, span, year, grade, before, after, change, levelChanged };
}

function hasChanged({ before, after, change }: EstimateChange): boolean {
  return change === null ? before?.estimate !== after?.estimate : Math.abs(change) > CHANGE_TOLERANCE;
}

function compareByChangeDescending(a: { change: number | null }, b: { change: number | null }): number {
  return Math.abs(b.change ?? 0) - Math.abs(a.change ?? 0);
}

function computeRatingChanges(before: ComparedRun, after: ComparedRun): RatingChange[] {
  const [oldVariances, newVariances] = [before, after].map(({ variances }) => findRatingVariances(variances));
  if (!oldVariances || !newVariances) return [];
  const [oldUnits, newUnits] = [before, after].map(({ estimates }) =>
    Map.groupBy(estimates, ({ unitId }) => unitId),
  );
  const computeEstimate = (
    years: readonly YearResult[],
    variances: RatingVariances,
    { windowYears = null }: ComparedRun,
  ): number => (years.length > 0 ? computeRating(selectWindow(years, windowYears), variances).estimate : 0);

  const changes: RatingChange[] = [];
  for (const [unitId, rows] of newUnits) {
    const oldYears = computeYearResults(oldUnits.get(unitId) ?? []);
    const newYears = computeYearResults(rows);
    if (oldYears.length === 0 || newYears.length === 0) continue;
    const [fromYear, toYear] = [oldYears, newYears].map((years) => years[years.length - 1].year);
    const restatedYears = newYears.filter(({ year }) => year <= fromYear);
    const start = computeEstimate(oldYears, oldVariances, before);
    const restated = computeEstimate(restatedYears, oldVariances, before);
    const reestimated = computeEstimate(restatedYears, newVariances, after);
    const end = computeEstimate(newYears, newVariances, after);
    const parts = {
      restatedInputs: restated - start,
      reestimatedVariances: reestimated - restated,
      newYears: end - reestimated,
    };
    if (Object.values(parts).some((part) => Math.abs(part) > CHANGE_TOLERANCE))
      changes.push({ unitId, fromYear, toYear, before: start, after: end, change: end - start, ...parts });
  }
  return changes.sort(compareByChangeDescending);
}
