import { isInWindow } from "../../models/annual/multi-year.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import { groupIntoHistories, isKnown, packUnitYear, type History, type Rating } from "../common/ratings.ts";
import type { Findings, OffendingUnit } from "./schema.ts";

/** Smaller differences than this, relative to the numbers compared, are floating-point noise. */
const RELATIVE_TOLERANCE = 1e-9;
const MAX_DECIMALS = 8;

/** A unit's successive ratings, the second of which added a year's result. */
export interface Update {
  readonly before: Rating;
  readonly after: Rating;
}

/** The runs of years that multi-year ratings accumulate: by unit, or by unit and grade if that is how they are kept. */
export function buildRatingSeries(ratings: readonly Rating[]): History[] {
  return [...Map.groupBy(ratings, ({ subject }) => subject).values()].flatMap((rows) => {
    const sets = isKeptByGrade(rows) ? [...Map.groupBy(rows, ({ grade }) => grade).values()] : [rows];
    return sets.flatMap(groupIntoHistories).flatMap(splitAtRestarts);
  });
}

/** Omits an update in which a year left the window, since that can move a rating either way and widen its interval. */
export function listUpdates(series: readonly History[], windowYears: number | null): Update[] {
  const hasExpiredYear = (history: History, { before, after }: Update): boolean =>
    windowYears !== null &&
    history.some(
      ({ year, value }) =>
        isKnown(value) &&
        isInWindow(year, before.year, windowYears) &&
        !isInWindow(year, after.year, windowYears),
    );
  return series
    .flatMap((history) =>
      history
        .slice(1)
        .map((after, i) => ({ before: history[i], after }))
        .filter((update) => !hasExpiredYear(history, update)),
    )
    .filter(({ after }) => isKnown(after.value));
}

export function hasBoth(field: "multiYear" | "multiYearSe"): (update: Update) => boolean {
  return ({ before, after }) => isKnown(before[field]) && isKnown(after[field]);
}

export function checkDirection(all: readonly Update[]): Findings {
  const updates = all.filter(hasBoth("multiYear"));
  if (updates.length === 0)
    throwInsufficientData("No unit has a multi_year_estimate in two successive ratings.");
  // Rounding cannot reverse two numbers of one column, but it can when the columns have different decimals.
  const columns = [updates.map(({ after }) => after.value), updates.map(({ before }) => before.multiYear)];
  const rounding = Math.max(...columns.map(detectRoundingStep)) / 2;
  const movedAway = updates.filter(({ before, after }) => {
    const [pull, change] = [after.value - before.multiYear, after.multiYear - before.multiYear];
    const tolerance = RELATIVE_TOLERANCE * Math.max(Math.abs(after.value), Math.abs(before.multiYear));
    return pull * change < 0 && Math.abs(pull) > rounding + tolerance && Math.abs(change) > tolerance;
  });
  return buildFindings(movedAway, updates, "multiYear");
}

export function checkNarrowing(all: readonly Update[]): Findings {
  const updates = all.filter(hasBoth("multiYearSe"));
  if (updates.length === 0) throwInsufficientData("No unit has a multi_year_se in two successive ratings.");
  const widened = updates.filter(
    ({ before, after }) => after.multiYearSe > before.multiYearSe * (1 + RELATIVE_TOLERANCE),
  );
  return buildFindings(widened, updates, "multiYearSe");
}

export function describeRating({ unitId, subject, year, grade, value }: Rating): OffendingUnit {
  return { unitId, subject, year, grade, annual: value, before: null, after: null, percentile: null };
}

/** Lists the largest moves first. */
function buildFindings(
  failed: readonly Update[],
  examined: readonly Update[],
  field: "multiYear" | "multiYearSe",
): Findings {
  const getChangeSize = ({ before, after }: Update): number => Math.abs(after[field] - before[field]);
  const units = failed
    .toSorted((a, b) => getChangeSize(b) - getChangeSize(a))
    .map(({ before, after }) => ({ ...describeRating(after), before: before[field], after: after[field] }));
  return { findings: failed.length, examined: examined.length, units };
}

/** Whether units that have several grades in a year mostly have a different multi-year rating for each. */
function isKeptByGrade(ratings: readonly Rating[]): boolean {
  const rated = ratings.filter(({ multiYear }) => isKnown(multiYear));
  const shared = [...Map.groupBy(rated, ({ unit, year }) => packUnitYear(unit, year)).values()].filter(
    (rows) => rows.length > 1,
  );
  return 2 * shared.filter(([first, second]) => first.multiYear !== second.multiYear).length > shared.length;
}

/** After a change of grade or a gap, a multi-year rating that is just that year's result starts a new series. */
function splitAtRestarts(history: History): History[] {
  const segments: Rating[][] = [];
  history.forEach((rating, i) => {
    const isOwnResult = rating.multiYear === rating.value && Object.is(rating.multiYearSe, rating.se);
    const follows = i > 0 && history[i - 1].grade === rating.grade && history[i - 1].year === rating.year - 1;
    if (i === 0 || (isOwnResult && !follows)) segments.push([]);
    segments[segments.length - 1].push(rating);
  });
  return segments;
}

/** The last decimal place that the values use, or 0 if they were not rounded. */
function detectRoundingStep(values: readonly number[]): number {
  for (let decimals = 0, scale = 1; decimals <= MAX_DECIMALS; decimals++, scale *= 10) {
    if (values.every((value) => Math.abs(value * scale - Math.round(value * scale)) < 1e-6)) return 1 / scale;
  }
  return 0;
}
