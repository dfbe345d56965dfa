import { classifyGrowthLevel, computeNormalCdf, sumBy, Z_95 } from "@chalkline/estimation/internal";
import { formatGradeName } from "../format.ts";
import type { Estimate, Level, LevelRule } from "../types.ts";
import { orderPeriods, sortDistinct } from "./periods.ts";

/** One unit's result in one year across its grades. With one of `parts`, it has that estimate's values. */
export interface YearResult<Item extends Estimate = Estimate> extends Estimate {
  /** The stored estimates that it averages, or the rows that say why there is none. */
  readonly parts: readonly Item[];
}

/** What sums up one unit in one run. A model may lack either. */
export interface Headline<Item extends Estimate = Estimate> {
  readonly latestYear: YearResult<Item> | null;
  readonly multiYear: Item | null;
  /** Whether `multiYear` is a rating of one year's students alone. */
  readonly isSingleYearRating: boolean;
}

const DEFAULT_RULE: LevelRule = { levelBasis: "ESTIMATE", levelCut: 1, outerLevelCut: 2 };

/**
 * The mean of `parts`, weighted by students. An estimate's error variance is `reliability` sampling error, which is
 * independent between grades. The rest is shrinkage of the true effect, which is taken as perfectly correlated.
 */
function averageGrades(parts: readonly Estimate[], rule: LevelRule): Estimate {
  const students = sumBy(parts, (part) => part.students);
  const computeMean = (getValue: (part: Estimate) => number | null): number =>
    sumBy(parts, (part) => (part.students * (getValue(part) ?? 0)) / students);
  const computeIndependentSe = (getSe: (part: Estimate) => number | null): number =>
    Math.hypot(...parts.map((part) => (part.students * (getSe(part) ?? 0)) / students));
  const estimate = computeMean((part) => part.estimate);
  const se = Math.hypot(
    computeIndependentSe((part) => (part.se ?? 0) * Math.sqrt(part.reliability ?? 0)),
    computeMean((part) => (part.se ?? 0) * Math.sqrt(1 - (part.reliability ?? 0))),
  );
  const hasRaw = parts.every((part) => part.raw !== null && part.rawSe !== null);
  const [raw, rawSe] = [computeMean((part) => part.raw), computeIndependentSe((part) => part.rawSe)];
  const standardErrors = rule.levelBasis === "RAW" && hasRaw ? raw / rawSe : estimate / se;
  return {
    ...parts[0],
    grade: null,
    students,
    raw: hasRaw ? raw : null,
    rawSe: hasRaw ? rawSe : null,
    estimate,
    se,
    lower: estimate - Z_95 * se,
    upper: estimate + Z_95 * se,
    level: classifyGrowthLevel(standardErrors, rule).toUpperCase().replace("-", "_") as Level,
    probabilityAboveAverage: computeNormalCdf(estimate / se),
    percentilePoints: 100 * (computeNormalCdf(estimate) - 0.5),
    reliability: null,
    percentile: null,
    percentileLower: null,
    percentileUpper: null,
    scalePoints: null,
  };
}

function mergeUnratedGrades(parts: readonly Estimate[]): Estimate {
  const reasons = new Set(parts.map(({ withheld }) => withheld));
  const reasonsByGrade = parts.map(({ grade, withheld }) =>
    grade === null ? withheld : `${formatGradeName(grade)}: ${withheld}`,
  );
  return {
    ...parts[0],
    grade: null,
    students: sumBy(parts, (part) => part.students),
    withheld: reasons.size === 1 ? parts[0].withheld : reasonsByGrade.join(" "),
  };
}

/** One result for each year of one unit's `estimates` in one run, earliest first. */
export function computeYearResults<Item extends Estimate>(
  estimates: readonly Item[],
  rule: LevelRule | null,
): YearResult<Item>[] {
  const annual = estimates.filter(({ span }) => span === "YEAR");
  return sortDistinct(annual.map(({ year }) => year)).map((year) => {
    const ofYear = annual.filter((row) => row.year === year);
    const rated = ofYear.filter(({ estimate }) => estimate !== null);
    const parts = rated.length > 0 ? rated : ofYear;
    if (parts.length === 1) return { ...parts[0], parts };
    return {
      ...(rated.length > 0 ? averageGrades(parts, rule ?? DEFAULT_RULE) : mergeUnratedGrades(parts)),
      parts,
    };
  });
}

/** An older year never replaces a latest year that has no estimate. */
export function selectHeadline<Item extends Estimate>(
  estimates: readonly Item[],
  rule: LevelRule | null,
): Headline<Item> {
  const years = computeYearResults(estimates, rule);
  const multiYear = orderPeriods(estimates.filter(({ span }) => span !== "YEAR")).at(0) ?? null;
  return {
    latestYear: years.at(-1) ?? null,
    multiYear,
    isSingleYearRating: years.some(
      ({ year, students }) => year === multiYear?.year && students === multiYear.students,
    ),
  };
}
