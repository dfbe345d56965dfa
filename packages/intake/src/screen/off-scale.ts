import { ChalklineError, USABLE } from "@chalkline/estimation/internal";
import { getReasonCode } from "../assemble/reasons.ts";
import { getColumn } from "../assemble/table.ts";
import { formatCountOf, formatTruncatedList } from "../diagnostics/file-error.ts";
import type { IntakeLog } from "../diagnostics/intake-log.ts";
import type { ReadOptions } from "../options/read-options.ts";
import { isPlaceholderCandidate } from "../rules/placeholders.ts";
import { computeRobustScale, type RobustScale } from "./robust-scale.ts";
import { countUsableRowsByTest, describeTest, type IndexedScores } from "./score-table.ts";

const SAMPLE_SIZE = 1000;

/** Distances from a test's median, in robust standard deviations. A real state test has floors beyond 9 and ceilings beyond 6. */
const DISTANCE = {
  /** Nearer scores are never off the scale. */
  candidate: 4,
  /** For a score that also has a digit too few or too many, or one of a cluster. */
  suspect: 6,
  /** For a score that no other student has in that grade and subject, unlike a floor or ceiling. */
  uniqueHigh: 10,
  uniqueLow: 12,
  any: 15,
  /** From the next score that is on the scale. */
  gap: 1.5,
  clusterGap: 3,
};
/** The spread of fewer scores is uncertain, so the distances for single scores grow by this factor. */
const SMALL_SAMPLE = { size: 40, factor: 1.5 };
/** A class is on another scale if most of it is far out, with varied scores: a floor is one value. */
const OFF_SCALE_CLASS = { distinctScores: 5, share: 0.7, distance: 2.5 };
const MAX_OFF_SCALE = { shareOfTest: 0.35, shareOfScores: 0.2, rows: 10 };

/** Sets aside scores that lie off their test's scale, singly or a class at a time. Codes such as 999 have their own rule. */
export function setAsideOffScaleScores(
  scores: IndexedScores,
  options: ReadOptions,
  isFixed: (row: number) => boolean,
  log: IntakeLog,
): void {
  if (options.offScale === "keep") return;
  const { table, score, tests } = scores;
  const { placeholderScores } = options;
  const isJudged = (row: number): boolean =>
    table.setAside[row] === USABLE &&
    !Number.isNaN(score[row]) &&
    !isPlaceholderCandidate(score[row]) &&
    !placeholderScores.includes(score[row]);
  const scales = sampleScores(scores, isJudged).map(computeRobustScale);
  const medians = Float64Array.from(scales, (scale) => scale?.median ?? NaN);
  const spreads = Float64Array.from(scales, (scale) => scale?.spread ?? NaN);
  const getDistance = (row: number): number => (score[row] - medians[tests[row]]) / spreads[tests[row]];
  const candidates: number[] = [];
  for (let row = 0; row < tests.length; row++)
    if (
      Math.abs(score[row] - medians[tests[row]]) > DISTANCE.candidate * spreads[tests[row]] &&
      isJudged(row)
    )
      candidates.push(row);

  const isUnique = createUniquenessTest(scores, candidates);
  const tails = Map.groupBy(candidates, (row) => Math.sign(getDistance(row)) * (tests[row] + 1));
  const strays = [...tails.values()].flatMap((rows) =>
    findStrayRows(rows, score, scales[tests[rows[0]]] as RobustScale, isUnique),
  );
  const classRows = findOffScaleClasses(scores, candidates, getDistance, isJudged);
  const rows = [...new Set([...strays, ...classRows])].filter((row) => !isFixed(row));
  if (rows.length === 0) return;
  const byTest = [...Map.groupBy(rows, (row) => tests[row])].sort(([, a], [, b]) => b.length - a.length);
  const list = formatTruncatedList(
    byTest.map(
      ([test, testRows]) =>
        `${describeTest(scores, test)} (${testRows.length}, beside a median of ${medians[test]})`,
    ),
  );
  const totals = countUsableRowsByTest(scores);
  const exceeds = (count: number, limit: number): boolean => count > Math.max(MAX_OFF_SCALE.rows, limit);
  const isCommon =
    exceeds(rows.length, MAX_OFF_SCALE.shareOfScores * table.length) ||
    byTest.some(([test, { length }]) => exceeds(length, MAX_OFF_SCALE.shareOfTest * totals[test]));
  if (isCommon && options.offScale === null) {
    throw new ChalklineError(
      "INVALID_INPUT",
      `${formatCountOf(rows.length, "score")} are off their test's scale, which is too many to be typing errors: ${list}. ` +
        "The file may mix two tests or two scales. Go on without them (--off-scale set-aside), or take them as real (--off-scale keep).",
    );
  }
  for (const row of rows) table.setAside[row] = getReasonCode("score off the scale");
  log.warn(
    `Set aside ${formatCountOf(rows.length, "score")} as off the test's scale: ${list}. To take them as real, give --off-scale keep.`,
  );
}

/** For each test, about `SAMPLE_SIZE` scores, evenly spaced in the table's canonical order. */
function sampleScores(
  { score, tests, rowCounts }: IndexedScores,
  isJudged: (row: number) => boolean,
): number[][] {
  const samples = rowCounts.map((): number[] => []);
  const strides = Int32Array.from(rowCounts, (count) => Math.ceil(count / SAMPLE_SIZE));
  const remaining = new Int32Array(strides.length);
  for (let row = 0; row < tests.length; row++) {
    const test = tests[row];
    if (--remaining[test] > 0 || !isJudged(row)) continue;
    samples[test].push(score[row]);
    remaining[test] = strides[test];
  }
  return samples;
}

function createUniquenessTest(
  { table, score }: IndexedScores,
  candidates: readonly number[],
): (row: number) => boolean {
  const [subject, grade, student] = ["subject", "grade", "student_id"].map((field) =>
    getColumn(table, field),
  );
  const getKey = (row: number): string => `${subject[row]} ${grade[row]} ${score[row]}`;
  const rowsByKey = Map.groupBy(candidates, getKey);
  return (row) => rowsByKey.get(getKey(row))?.every((other) => student[other] === student[row]) ?? true;
}

/** Walks outward through one tail of a test. A score that stays extends the scale for those beyond it. */
function findStrayRows(
  tail: number[],
  score: Float64Array,
  { median, spread, sampleSize }: RobustScale,
  isUnique: (row: number) => boolean,
): number[] {
  const getDistance = (row: number): number => Math.abs(score[row] - median) / spread;
  const rows = tail.sort((a, b) => getDistance(a) - getDistance(b));
  const isHigh = score[rows[0]] > median;
  // On a scale of percentages or raw points, every score down to zero can be earned.
  const isEarnable = (row: number): boolean =>
    median > 0 &&
    median <= 100 &&
    score[row] >= 0 &&
    score[row] <= Math.max(median, Math.min(100, 2 * median));
  const factor = sampleSize < SMALL_SAMPLE.size ? SMALL_SAMPLE.factor : 1;
  const strays: number[] = [];
  let edge = DISTANCE.candidate - 1;
  for (let start = 0, end = 1; start < rows.length; start = end++) {
    while (end < rows.length && getDistance(rows[end]) - getDistance(rows[end - 1]) < DISTANCE.gap) end++;
    const cluster = rows.slice(start, end);
    const gap = getDistance(cluster[0]) - edge;
    const isOtherScale =
      gap >= DISTANCE.clusterGap &&
      new Set(cluster.map((row) => score[row])).size >= OFF_SCALE_CLASS.distinctScores;
    const isStray = (row: number): boolean => {
      const hasWrongMagnitude = median > 100 && (score[row] < median / 5 || score[row] > 3 * median);
      if (isOtherScale || (hasWrongMagnitude && !isEarnable(row))) return getDistance(row) > DISTANCE.suspect;
      const limit = !isUnique(row) ? DISTANCE.any : isHigh ? DISTANCE.uniqueHigh : DISTANCE.uniqueLow;
      return !isEarnable(row) && getDistance(row) > factor * limit;
    };
    for (const row of cluster) {
      if (gap >= DISTANCE.gap && isStray(row)) strays.push(row);
      else edge = getDistance(row);
    }
  }
  return strays;
}

/** Among many students a class on another scale may overlap the real tail, so no gap shows it. */
function findOffScaleClasses(
  { table, score, tests, firstRows }: IndexedScores,
  candidates: readonly number[],
  getDistance: (row: number) => number,
  isJudged: (row: number) => boolean,
): number[] {
  return ["class_id", "teacher_id", "school_id"].flatMap((field) => {
    const unit = table.columns.get(field);
    if (unit === undefined) return [];
    const getKey = (row: number): number => unit[row] * firstRows.length + tests[row];
    const suspects = [...Map.groupBy(candidates, getKey)].filter(
      ([key, rows]) =>
        key >= 0 && new Set(rows.map((row) => score[row])).size >= OFF_SCALE_CLASS.distinctScores,
    );
    const members = new Map(suspects.map(([key]) => [key, [] as number[]]));
    const units = new Set(suspects.map(([, rows]) => unit[rows[0]]));
    for (let row = 0; units.size > 0 && row < tests.length; row++)
      if (units.has(unit[row]) && isJudged(row)) members.get(getKey(row))?.push(row);
    return suspects.flatMap(([key, farRows]) => {
      const rows = members.get(key) ?? [];
      return farRows.length < OFF_SCALE_CLASS.share * rows.length
        ? []
        : rows.filter((row) => Math.abs(getDistance(row)) > OFF_SCALE_CLASS.distance);
    });
  });
}
