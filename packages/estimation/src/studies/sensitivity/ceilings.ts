import { toNullableGrade } from "../../panel/index.ts";
import { gather, gatherCodes, sortIntoGroups, type SubjectScores } from "../../sample/index.ts";
import { computeMean, computeVariance } from "../../statistics/index.ts";
import { estimateProportion } from "../common/clustered.ts";
import type { Statistic } from "../common/fields.ts";
import { buildStatistic } from "../common/inference.ts";
import { findIndexes, tabulate } from "../common/indexes.ts";
import { isKnown } from "../common/ratings.ts";
import type { SensitivitySettings, TestCeiling } from "./schema.ts";

/** Over every scored student, not only those with prior scores. */
export function detectTestCeilings(
  { panel, subject, subjectCode, scale }: SubjectScores,
  settings: SensitivitySettings,
): TestCeiling[] {
  const { scores } = panel;
  const rows = findIndexes(
    scores.length,
    (row) => scores.subject[row] === subjectCode && isKnown(scale.z[row]),
  );
  const { order, starts } = sortIntoGroups([gatherCodes(scores.year, rows), gatherCodes(scores.grade, rows)]);
  return Array.from(starts.subarray(0, -1), (start, test) => {
    const takers = gatherCodes(rows, order.subarray(start, starts[test + 1]));
    const results = gather(scores.score, takers);
    const topScore = results.reduce((top, score) => Math.max(top, score));
    const shareAtTop = estimateProportion(
      results.filter((score) => score === topScore).length,
      results.length,
    );
    const skewness = estimateSkewness(gather(scale.z, takers));
    // Someone always has the top score, and in a small group that one student is a large share.
    const exceedsTopShare = shareAtTop.lower > Math.max(settings.ceilingShare, 1 / results.length);
    const hasCeiling = exceedsTopShare || skewness.upper < settings.ceilingSkewness;
    return {
      subject,
      year: scores.year[takers[0]],
      grade: toNullableGrade(scores.grade[takers[0]]),
      skewness,
      topScore,
      shareAtTop,
      hasCeiling,
    };
  });
}

/** The third moment of standardised scores, with an error that does not assume that they are normal. */
function estimateSkewness(z: Float64Array): Statistic {
  const skewness = computeMean(tabulate(z.length, (i) => z[i] * z[i] * z[i]));
  const influence = tabulate(z.length, (i) => z[i] * (z[i] * z[i] - 3 - 1.5 * skewness * z[i]));
  return buildStatistic(skewness, Math.sqrt(computeVariance(influence) / z.length), z.length);
}
