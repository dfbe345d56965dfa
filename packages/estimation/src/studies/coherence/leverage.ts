import { selectWindow } from "../../models/annual/multi-year.ts";
import { computeMean, sum } from "../../statistics/index.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import { computeCriticalT, buildStatistic } from "../common/inference.ts";
import { isKnown, type History, type Rating } from "../common/ratings.ts";
import { ClusteredFit } from "../common/regression.ts";
import type { CoherenceSettings, Findings, YearWeight } from "./schema.ts";
import { describeRating } from "./updates.ts";

/** Units that a regression needs beyond one for each year. */
const MIN_EXTRA_UNITS = 10;

/** A defensible rule for how much a year should count. */
type Weighting = (rating: Rating) => number;

export interface Leverage extends Findings {
  readonly weights: YearWeight[];
}

/**
 * Regresses multi-year ratings on the annual results behind them. Shrinkage depends on how many years a unit has,
 * so only units with the same years are compared. A year is out of line only if it is so under every sound weighting.
 */
export function checkLeverage(series: readonly History[], settings: CoherenceSettings): Leverage {
  const annual = series.map((history) => history.filter(({ value }) => isKnown(value)));
  const subjects = [
    ...Map.groupBy(
      annual.filter((history) => history.length > 0),
      ([{ subject }]) => subject,
    ).values(),
  ];
  const peerGroups = subjects.flatMap((histories) => groupBySameYears(histories, settings.windowYears));
  const tests = sum(peerGroups.map(({ peers }) => peers[0].length));
  const found = new Set<string>();
  const weights: YearWeight[] = [];
  const affectedRatings = new Set<Rating>();

  // Longer histories come first, as they show which year is misweighted. With two years, both are flagged together.
  for (const group of peerGroups.sort((a, b) => b.peers[0].length - a.peers[0].length)) {
    const years = estimateYearWeights(group, settings.leverageTolerance, settings.falseAlarmRate / tests);
    const flaggedYears = years.filter(({ outOfLine }) => outOfLine);
    const reportedYear =
      years.length === 2
        ? (flaggedYears.find((year) => found.has(getYearKey(year))) ?? flaggedYears.at(-1))
        : flaggedYears.sort((a, b) => computeExcessWeight(b) - computeExcessWeight(a)).at(0);
    weights.push(...years.map((year) => ({ ...year, outOfLine: year === reportedYear })));
    if (!reportedYear) continue;
    found.add(getYearKey(reportedYear));
    for (const history of group.peers) affectedRatings.add(history[history.length - 1]);
  }

  if (weights.length === 0)
    throwInsufficientData(
      `Weights by year need multi_year_estimate, with students or se, for at least ${MIN_EXTRA_UNITS + 2} units ` +
        "that have results in the same two or more years.",
    );
  const units = Array.from(affectedRatings, (rating) => ({
    ...describeRating(rating),
    after: rating.multiYear,
  }));
  return { findings: found.size, examined: new Set(weights.map(getYearKey)).size, units, weights };
}

interface PeerGroup {
  /** Each unit's results up to a multi-year rating, all in the same years. */
  readonly peers: readonly History[];
  readonly weightings: readonly Weighting[];
}

function groupBySameYears(series: readonly History[], windowYears: number | null): PeerGroup[] {
  const ratings = series.flat();
  const isMostly = (predicate: (rating: Rating) => boolean): boolean =>
    2 * ratings.filter(predicate).length > ratings.length;
  const [hasStudents, hasErrors] = [isMostly(({ students }) => students > 0), isMostly(({ se }) => se > 0)];
  if (!hasStudents && !hasErrors) return [];
  // Real change from year to year evens the weights out. Without errors to measure it by, they may be quite even.
  const transientVariance = hasErrors ? estimateTransientVariance(series) : NaN;
  const weightings: Weighting[] = [
    ...(hasStudents ? [({ students }: Rating) => students] : []),
    ...(hasErrors
      ? [({ se }: Rating) => 1 / se ** 2, ({ se }: Rating) => 1 / (transientVariance + se ** 2)]
      : [() => 1]),
  ];
  const isWeighable = (rating: Rating): boolean =>
    weightings.every((weigh) => weigh(rating) > 0 && weigh(rating) < Infinity);
  const prefixes = series
    .flatMap((history) => history.map((_, last) => selectWindow(history.slice(0, last + 1), windowYears)))
    .filter(
      (history) =>
        history.length > 1 && isKnown(history[history.length - 1].multiYear) && history.every(isWeighable),
    );
  return [...Map.groupBy(prefixes, (history) => history.map(({ year }) => year).join()).values()]
    .filter((peers) => peers.length >= peers[0].length + MIN_EXTRA_UNITS)
    .map((peers) => ({ peers, weightings }));
}

/** How much a unit's results differ between years, beyond their sampling error. */
function estimateTransientVariance(series: readonly History[]): number {
  const excesses = series.flatMap((history) =>
    history.flatMap((a, i) =>
      history.slice(0, i).map((b) => ((a.value - b.value) ** 2 - a.se ** 2 - b.se ** 2) / 2),
    ),
  );
  return Math.max(0, computeMean(excesses.filter(isKnown)));
}

/** Empty if the results vary too little to tell the years apart. */
function estimateYearWeights(
  { peers, weightings }: PeerGroup,
  tolerance: number,
  level: number,
): YearWeight[] {
  const years = peers[0].map(({ year }) => year);
  const shares = weightings.map((weigh) =>
    peers.map((history) => {
      const total = sum(history.map(weigh));
      return history.map((rating) => weigh(rating) / total);
    }),
  );
  const plain = regress(peers, () => 1);
  const scaled = shares.map((share) => regress(peers, (unit, year) => share[unit][year]));
  const total = sum(plain.regression.coefficients);
  if ([plain, ...scaled].some(({ regression }) => regression.names.length < years.length) || total === 0)
    return [];

  const critical = computeCriticalT(level, peers.length - years.length - 1);
  return years.map((year, i) => {
    // With each result scaled by its proper share, every year has the same coefficient.
    const exceeds = (fit: ClusteredFit, yearWeight: number, others: number): boolean => {
      const { value, se } = fit.combine((j) => (j === i ? yearWeight : others / (years.length - 1)));
      return value > critical * se;
    };
    const expected = shares.map((share) => computeMean(share.map((unit) => unit[i])));
    const share = plain.regression.coefficients[i] / total;
    const { se } = plain.combine((j) => (Number(j === i) - share) / total);
    return {
      subject: peers[0][0].subject,
      year,
      ratingYear: years[years.length - 1],
      years,
      weight: buildStatistic(share, se, peers.length),
      expectedLeast: Math.min(...expected),
      expectedMost: Math.max(...expected),
      outOfLine:
        scaled.every((fit) => exceeds(fit, 1, -tolerance)) ||
        scaled.every((fit) => exceeds(fit, -tolerance, 1)),
    };
  });
}

function regress(peers: readonly History[], scale: (unit: number, year: number) => number): ClusteredFit {
  const centre = computeMean(peers.flat().map(({ value }) => value));
  return new ClusteredFit({
    outcome: Float64Array.from(peers, (history) => history[history.length - 1].multiYear),
    terms: peers[0].map(({ year }, i) => ({
      name: String(year),
      values: Float64Array.from(peers, (history, unit) => scale(unit, i) * (history[i].value - centre)),
    })),
    clusters: Int32Array.from(peers.keys()),
  });
}

function computeExcessWeight({ weight, expectedLeast, expectedMost }: YearWeight): number {
  return Math.max(weight.value - expectedMost, expectedLeast - weight.value);
}

function getYearKey({ subject, year }: YearWeight): string {
  return `${year} ${subject}`;
}
