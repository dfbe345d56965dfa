import { throwInsufficientData } from "../common/skipped-analyses.ts";
import type { Findings, OffendingUnit, PercentileGroup } from "./schema.ts";

const HISTOGRAM_BINS = 20;
const COARSE_STEPS = [10, 5, 2];
/** Scales that run 1 to 99 fold a point into each end. */
const CONVENTION_POINTS = 1;

export interface Ranked {
  readonly unitId: string;
  readonly subject: string;
  readonly year: number | null;
  readonly grade: number | null;
  readonly isMultiYear: boolean;
  readonly estimate: number;
  readonly percentile: number;
}

export interface ExaminedGroup {
  readonly group: PercentileGroup;
  readonly members: readonly Ranked[];
}

/** Tests each group, at a level that holds the risk of any false finding to `falseAlarmRate`. */
export function examinePercentiles(rows: readonly Ranked[], falseAlarmRate: number): ExaminedGroup[] {
  const areShares = rows.every(({ percentile }) => percentile <= 1);
  const ranked = areShares ? rows.map((row) => ({ ...row, percentile: 100 * row.percentile })) : rows;
  // Judged over the whole file, so that one group heaped on round numbers stands out.
  const step = COARSE_STEPS.find((size) => ranked.every(({ percentile }) => percentile % size === 0)) ?? 1;
  const groups = Map.groupBy(ranked, (row) =>
    JSON.stringify([row.subject, row.isMultiYear, row.year, row.grade]),
  );
  return Array.from(groups.values(), (members) => {
    const [{ subject, year, grade, isMultiYear }] = members;
    const percentiles = Float64Array.from(members, ({ percentile }) => percentile).sort();
    const explained = (step + CONVENTION_POINTS) / 100 + computeLargestTieShare(members);
    const distance = Math.max(0, computeKuiperDistance(percentiles) - explained);
    const p = computeKuiperPValue(distance, members.length);
    const group = {
      subject,
      year,
      grade,
      multiYear: isMultiYear,
      units: members.length,
      histogram: buildHistogram(percentiles),
      distance,
      p,
      uniform: p >= falseAlarmRate / groups.size,
      usesBothEnds: percentiles.includes(0) && percentiles.includes(100),
    };
    return { group, members };
  }).sort(({ group: a }, { group: b }) => (a.year ?? 0) - (b.year ?? 0) || (a.grade ?? 0) - (b.grade ?? 0));
}

export function checkUniformity(groups: readonly ExaminedGroup[]): Findings {
  return collectFindings(
    groups,
    ({ uniform }) => !uniform,
    () => true,
  );
}

export function checkEndpoints(groups: readonly ExaminedGroup[]): Findings {
  return collectFindings(
    groups,
    ({ usesBothEnds }) => usesBothEnds,
    ({ percentile }) => percentile === 0 || percentile === 100,
  );
}

function collectFindings(
  groups: readonly ExaminedGroup[],
  fails: (group: PercentileGroup) => boolean,
  isAffected: (member: Ranked) => boolean,
): Findings {
  if (groups.length === 0) throwInsufficientData("The ratings have no percentile column, or it is empty.");
  const failed = groups.filter(({ group }) => fails(group));
  const units = failed.flatMap(({ members }) => members.filter(isAffected).map(describeUnit));
  return { findings: failed.length, examined: groups.length, units };
}

function describeUnit({ unitId, subject, year, grade, percentile }: Ranked): OffendingUnit {
  return { unitId, subject, year, grade, percentile, annual: null, before: null, after: null };
}

/** Units with the same rating rightly share a percentile, which allows a Kuiper distance of that share of the group. */
function computeLargestTieShare(members: readonly Ranked[]): number {
  const rated = members.filter(({ estimate }) => !Number.isNaN(estimate));
  let largest = 0;
  for (const tie of Map.groupBy(rated, ({ estimate, percentile }) => `${estimate} ${percentile}`).values())
    largest = Math.max(largest, tie.length - 1);
  return largest / members.length;
}

/** Unlike Kolmogorov's distance, it is as sensitive to a hump in the middle as to a shift. */
function computeKuiperDistance(sortedPercentiles: Float64Array): number {
  const n = sortedPercentiles.length;
  let [above, below] = [0, 0];
  sortedPercentiles.forEach((percentile, i) => {
    above = Math.max(above, (i + 1) / n - percentile / 100);
    below = Math.max(below, percentile / 100 - i / n);
  });
  return above + below;
}

/** Kuiper's series, with Stephens's correction for small samples. */
function computeKuiperPValue(distance: number, n: number): number {
  const scaled = distance * (Math.sqrt(n) + 0.155 + 0.24 / Math.sqrt(n));
  if (scaled < 0.4) return 1;
  let tail = 0;
  for (let k = 1; k <= 20; k++) tail += 2 * (4 * (k * scaled) ** 2 - 1) * Math.exp(-2 * (k * scaled) ** 2);
  return Math.min(1, tail);
}

function buildHistogram(percentiles: Float64Array): number[] {
  const counts = new Array<number>(HISTOGRAM_BINS).fill(0);
  for (const percentile of percentiles)
    counts[Math.max(0, Math.min(HISTOGRAM_BINS, Math.ceil((percentile * HISTOGRAM_BINS) / 100)) - 1)]++;
  return counts;
}
