import {
  formatInterval,
  formatCount,
  formatDecimal,
  formatList,
  formatPercent,
  formatPlural,
  formatProbability,
  formatSchoolYear,
  formatSigned,
} from "../format.ts";
import { computeDisplayedChange } from "../selection/index.ts";
import type { Estimate, Report } from "../types.ts";

/** A labelled number beside an estimate. One whose `value` is null is not shown. */
interface EstimateItem {
  readonly label: string;
  readonly value: string | null;
  readonly note: string;
}

export const GROWTH_AXIS = "Growth against expected (standard deviations)";

export const PERCENTILE_LABEL = "Percentile (100 is highest)";

/** `subject` is that of the estimate's run. */
type SampleKind = Pick<Estimate, "span"> & Partial<Pick<Report, "subject">>;

/** What `students` counts. A figure that rests on several years counts a student once in each. */
export function getSampleNoun({ span, subject }: SampleKind, isForecast = false): string {
  if (span === "YEAR" && !isForecast) return "student";
  // A composite has several scores for each student and year.
  return subject === "all" ? "student-year" : "score";
}

export function formatSampleSize(
  estimate: SampleKind & Pick<Estimate, "students">,
  isForecast = false,
): string {
  return formatPlural(estimate.students, getSampleNoun(estimate, isForecast));
}

/** What an estimate rests on, as a phrase. `parts` are the grades that a year's result averages. */
export function describeSample(
  estimate: SampleKind &
    Pick<Estimate, "students" | "estimate"> & { parts?: readonly Pick<Estimate, "grade">[] },
  isForecast = false,
): string {
  const size = formatSampleSize(estimate, isForecast);
  if (estimate.estimate === null) return `${size}, before any were left out`;
  if (isForecast) return `${size} from other years`;
  if (estimate.span !== "YEAR")
    return estimate.subject === "all"
      ? `${size}: a student counts once in each year`
      : `${size}, one for each student and year`;
  const grades = estimate.parts?.flatMap(({ grade }) => grade ?? []) ?? [];
  if (grades.length === 0) return size;
  return `${size} in ${grades.length === 1 ? "grade" : "grades"} ${formatList(grades.map(String))}`;
}

export const SINGLE_YEAR_NOTE =
  "This rests on one year so far. It estimates what lasts, so it is closer to the average than that year's own result.";

export const COMPOSITE_NOTE =
  "The subjects are combined before the pull toward the average, so this result can lie beyond each of theirs.";

type CountedResult = Pick<Estimate, "estimate" | "students">;

/** Why a multi-year result can lie outside the range of the displayed `years`. Null if that needs no reason. */
export function describeMultiYearPosition(
  { estimate: multiYear, students }: CountedResult,
  years: readonly CountedResult[],
): string | null {
  if (multiYear === null) return null;
  const shownYears = years.filter(({ estimate }) => estimate !== null);
  // A principal is not shown a teacher's years at other schools.
  if (shownYears.reduce((total, year) => total + year.students, 0) < students)
    return "This also counts years that have no result of their own on this page.";
  const annualEstimates = shownYears.flatMap(({ estimate }) => estimate ?? []);
  const sides = new Set(
    annualEstimates.map((annual) => Math.sign(computeDisplayedChange(annual, multiYear))),
  );
  const [side] = sides;
  if (annualEstimates.length < 2 || sides.size > 1 || side === 0) return null;
  return annualEstimates.every((annual) => Math.abs(annual) > Math.abs(multiYear))
    ? "This estimates what lasts from year to year, so it is closer to the average than any single year."
    : "Several years that agree need less pull toward the average, so this lies beyond any single year.";
}

/** Why a multi-year rating moved, from the change that its table displays. */
export function describeRatingChange(
  year: number,
  change: number | null,
  expiredYears: readonly number[] = [],
): string {
  const added = formatSchoolYear(year);
  if (change === null)
    return `${added} is the first year with a result. One year is limited evidence of what lasts, so the multi-year result starts closer to the average.`;
  if (expiredYears.length > 0) {
    const effect =
      change === 0
        ? "left the result where it was"
        : `${change > 0 ? "raised" : "lowered"} the result by ${formatDecimal(Math.abs(change))}`;
    return `Only recent years count, so ${added} was added and ${formatList(expiredYears.map(formatSchoolYear))} dropped out. Together these ${effect}.`;
  }
  if (change === 0) return `Adding ${added} left the multi-year result where it was.`;
  const [moved, side] = change > 0 ? ["raised", "more"] : ["lowered", "less"];
  return `Adding ${added} ${moved} the multi-year result by ${formatDecimal(Math.abs(change))}, because that year's students grew ${side} than the earlier years had suggested.`;
}

/** The size of an effect for someone who does not think in standard deviations. */
export function describeEffectSize({ percentilePoints }: Pick<Estimate, "percentilePoints">): string | null {
  if (percentilePoints === null) return null;
  const points = Math.round(Math.abs(percentilePoints));
  if (points === 0)
    return "Our best estimate is that a typical student finished level with similar students elsewhere.";
  const side = percentilePoints > 0 ? "ahead of" : "behind";
  return `Our best estimate is that a typical student finished about ${formatPlural(points, "percentile point")} ${side} similar students elsewhere.`;
}

export function buildGrowthItem({
  estimate,
  lower,
  upper,
}: Pick<Estimate, "estimate" | "lower" | "upper">): EstimateItem {
  const unbrokenRange = formatInterval(lower, upper).replaceAll(" ", "\u00a0");
  return { label: "Growth", value: formatSigned(estimate), note: `Likely ${unbrokenRange}` };
}

export function buildProbabilityItem({ probabilityAboveAverage }: Estimate): EstimateItem {
  return {
    label: "Chance",
    value: formatProbability(probabilityAboveAverage),
    note: "of growth above expected",
  };
}

export function buildDetailItems(estimate: Estimate): EstimateItem[] {
  const { percentile, percentileLower, percentileUpper, scalePoints, reliability } = estimate;
  return [
    {
      label: "Percentile",
      value: percentile === null ? null : formatCount(percentile),
      note: `100 is highest. Likely ${formatInterval(percentileLower, percentileUpper, formatCount).replaceAll(" ", "\u00a0")}`,
    },
    {
      label: "In test points",
      value: scalePoints === null ? null : formatSigned(scalePoints, 1),
      note: "On the test's own scale",
    },
    {
      label: "Reliability",
      value: reliability === null ? null : formatPercent(reliability),
      note: "The share that is not noise",
    },
  ];
}

export function describeChangeSignificance({ change, margin }: { change: number; margin: number }): string {
  if (Math.abs(change) <= margin) return "Could be noise";
  return change > 0 ? "A real rise" : "A real fall";
}

/** For a composite's `omittedSubjects`. */
export function describeOmittedSubjects(omittedSubjects: string): string {
  return `Leaves out ${formatList(omittedSubjects.split("+"))}`;
}
