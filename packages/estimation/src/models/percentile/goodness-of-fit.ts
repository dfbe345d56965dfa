import { formatTestLabel, toNullableGrade } from "../../panel/index.ts";
import { countCodes, gather, gatherCodes, type GrowthSample, sortIntoGroups } from "../../sample/index.ts";
import { PercentileHistogram, sum } from "../../statistics/index.ts";
import type { StudentPercentiles } from "./cohort.ts";
import type { PercentileTest } from "./details.ts";
import { computeLevels } from "../common/score-levels.ts";

const DECILES = 10;
/** A fit interpolates up to 15 students and ranks none above itself, so in a cohort of n the mean falls by about 750 / n. */
const SMALL_COHORT = 500;
/** The share of students at a floor or ceiling above which a run has a note. */
const MAX_CENSORED_SHARE = 0.05;

/** Describes each test's percentiles by decile of prior score. `sample.rows` must all have a percentile. */
export function describeTests(sample: GrowthSample, results: StudentPercentiles): PercentileTest[] {
  const { rows, panel, priors } = sample;
  const { year, grade, score } = panel.scores;
  const { order, starts } = sortIntoGroups([gatherCodes(year, rows), gatherCodes(grade, rows)]);
  const sorted = gatherCodes(rows, order);
  return Array.from(starts.subarray(1), (end, test) => {
    const members = sorted.subarray(starts[test], end);
    const outcome = computeLevels(gather(score, members));
    const scoreCounts = countCodes(outcome.codes, outcome.values.length);
    return {
      year: year[members[0]],
      grade: toNullableGrade(grade[members[0]]),
      students: members.length,
      studentsByOrder: [...countCodes(gatherCodes(results.order, members), priors.length + 1).subarray(1)],
      atFloor: scoreCounts[0],
      atCeiling: scoreCounts[scoreCounts.length - 1],
      deciles: describeDeciles(sample, members, results),
    };
  });
}

function describeDeciles(
  { scale, priors }: GrowthSample,
  members: Int32Array,
  { percentile }: StudentPercentiles,
): PercentileTest["deciles"] {
  const { codes, values } = computeLevels(gather(scale.z, gatherCodes(priors[0].rows, members)));
  let countBelow = 0;
  const decileByLevel = countCodes(codes, values.length).map((count) => {
    countBelow += count;
    return Math.floor((DECILES * (countBelow - count / 2)) / members.length);
  });
  const histograms = Array.from({ length: DECILES }, () => new PercentileHistogram());
  for (let i = 0; i < members.length; i++) histograms[decileByLevel[codes[i]]].add(percentile[members[i]], 1);
  return histograms
    .map((histogram, index) => ({
      decile: index + 1,
      students: histogram.totalWeight,
      medianSgp: histogram.computeMedian().median,
      shares: Array.from(
        { length: DECILES },
        (_, band) => sum(histogram.weights.subarray(10 * band, 10 * band + 10)) / histogram.totalWeight,
      ),
    }))
    .filter(({ students }) => students > 0);
}

/** Names the tests whose percentiles a small cohort, a floor or a ceiling distorts. */
export function buildFitNotes(subject: string, tests: readonly PercentileTest[]): string[] {
  const causes: [string, (test: PercentileTest) => boolean][] = [
    [
      `With fewer than ${SMALL_COHORT} students, percentiles are imprecise and run a few points low`,
      ({ students }) => students < SMALL_COHORT,
    ],
    [
      "Over 5% of students have the highest score, so the percentiles of high achievers understate their growth",
      ({ students, atCeiling }) => atCeiling > MAX_CENSORED_SHARE * students,
    ],
    [
      "Over 5% of students have the lowest score, and each gets a percentile near 1 whatever their earlier scores",
      ({ students, atFloor }) => atFloor > MAX_CENSORED_SHARE * students,
    ],
  ];
  return causes.flatMap(([cause, applies]) => {
    const labels = tests.filter(applies).map(({ grade, year }) => formatTestLabel(subject, grade, year));
    return labels.length > 0 ? [`${cause}: ${labels.join("; ")}.`] : [];
  });
}
