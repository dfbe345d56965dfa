import { createPovertyLookup } from "../../models/report/poverty.ts";
import type { RatedEstimate } from "../../models/report/ratings.ts";
import {
  listLinks,
  gatherShares,
  hasExpectedScore,
  type GrowthSample,
  type Links,
} from "../../sample/index.ts";
import { estimateClusteredCorrelation } from "../common/clustered.ts";
import type { Statistic } from "../common/fields.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import { isKnown } from "../common/ratings.ts";
import type { Ratings } from "./agreement.ts";
import type { UnitKind } from "../../panel/index.ts";

/** One subject's students who have a prior score, linked to their teachers or schools. */
export interface LinkedSample {
  readonly sample: GrowthSample;
  readonly links: Links;
  readonly share: Float64Array;
}

/** Creates a getter of one student-level value by score row. NaN where it is not known. */
type StudentMeasure = (sample: GrowthSample) => (row: number) => number;

export function linkSample(sample: GrowthSample, unitKind: UnitKind): LinkedSample {
  const links = listLinks(sample.panel, unitKind, sample.rows);
  return { sample, links, share: gatherShares(sample.panel, links) };
}

/** Correlates ratings with the mean of `measure` over the students in the years and grades that each covers. */
export function correlateWithComposition(
  linkedSamples: readonly LinkedSample[],
  ratings: Ratings,
  measure: StudentMeasure,
): Statistic {
  const byUnit: (undefined | { rating: RatedEstimate; total: number; weight: number })[] = [];
  for (const rating of ratings.values()) byUnit[rating.unit] = { rating, total: 0, weight: 0 };
  for (const { sample, links, share } of linkedSamples) {
    const { year, grade } = sample.panel.scores;
    const getValue = measure(sample);
    links.row.forEach((row, i) => {
      const sums = byUnit[links.unit[i]];
      if (!sums || (sums.rating.span === "year" && sums.rating.year !== year[row])) return;
      if (sums.rating.grade !== null && sums.rating.grade !== grade[row]) return;
      const value = getValue(row);
      if (!isKnown(value)) return;
      sums.total += share[i] * value;
      sums.weight += share[i];
    });
  }
  const known = byUnit.flatMap((sums) => (sums && sums.weight > 0 ? sums : []));
  return estimateClusteredCorrelation(
    known.map(({ rating }) => rating.estimate),
    known.map(({ total, weight }) => total / weight),
    known.map(({ rating }) => rating.unit),
  );
}

export const measurePriorScore: StudentMeasure =
  ({ scale, priors, expected }) =>
  (row) =>
    expected && hasExpectedScore(expected, row) ? expected.values[row] : scale.z[priors[0].rows[row]];

export const measurePoverty: StudentMeasure = ({ panel }) =>
  createPovertyLookup(panel) ?? throwInsufficientData("This needs a column frl in the score file.");
