import { fitRegression } from "../../regression/index.ts";
import { computeDenseCodes, gather, gatherCodes } from "../../sample/index.ts";
import { assignQuantileGroups, sumBy } from "../../statistics/index.ts";
import { removeErrorVariances } from "../../test-error/index.ts";
import { estimateClusteredRatio } from "../common/clustered.ts";
import type { Statistic } from "../common/fields.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import { countDistinct, findIndexes } from "../common/indexes.ts";
import { MIN_TEACHERS, type Achievement } from "./achievement.ts";
import type { PredictionErrors } from "./schema.ts";

/** With fewer, a bin's mean error is mostly noise. */
const STUDENTS_PER_BIN = 40;

/** Fits on the earlier years, once with credentials and once with estimates, and predicts the last year's scores. */
export function computePredictionErrors(achievement: Achievement, maxBins: number): PredictionErrors {
  const { scores, years, weights, teachers, grades } = achievement;
  const year = years.reduce((last, item) => Math.max(last, item));
  const earlier = findIndexes(years.length, (i) => years[i] < year);
  const fittedGrades = new Set(gatherCodes(grades, earlier));
  const heldOut = findIndexes(years.length, (i) => years[i] === year && fittedGrades.has(grades[i]));
  if ([earlier, heldOut].some((side) => countDistinct(gatherCodes(teachers, side)) < MIN_TEACHERS))
    throwInsufficientData(
      `Predictions need ${MIN_TEACHERS} teachers with earlier estimates in ${year}, and as many before it.`,
    );

  // A row with no weight moves no coefficient, but still gets its residual.
  const design = {
    outcome: scores,
    weights: weights.map((weight, i) => (years[i] < year ? weight : 0)),
    groups: computeDenseCodes([grades]).codes,
  };
  // The best prediction from an observed score uses the uncorrected slope.
  const [credentials, estimates] = (["credentials", "estimates"] as const).map((predictors) =>
    Array.from(
      gather(
        fitRegression({ ...design, terms: removeErrorVariances(achievement.selectTerms(predictors)) })
          .residuals,
        heldOut,
      ),
      Math.abs,
    ),
  );
  const shares = [...gather(weights, heldOut)];
  const estimateMeanError = (errors: readonly number[]): Statistic =>
    estimateClusteredRatio(
      errors.map((error, i) => shares[i] * error),
      shares,
      gatherCodes(teachers, heldOut),
    );
  const bins = Math.min(maxBins, Math.ceil(heldOut.length / STUDENTS_PER_BIN));
  const binByRow = assignQuantileGroups(gather(scores, heldOut), bins);
  return {
    sample: achievement.name,
    year,
    credentials: estimateMeanError(credentials),
    estimates: estimateMeanError(estimates),
    advantage: estimateMeanError(credentials.map((error, i) => error - estimates[i])),
    bins: [...Map.groupBy(shares.keys(), (i) => binByRow[i])]
      .sort(([a], [b]) => a - b)
      .map(([bin, members]) => {
        const averageInBin = (errors: readonly number[]): number =>
          sumBy(members, (i) => shares[i] * errors[i]) / sumBy(members, (i) => shares[i]);
        return {
          percentile: (100 * (bin + 1)) / bins,
          students: members.length,
          credentials: averageInBin(credentials),
          estimates: averageInBin(estimates),
        };
      }),
  };
}
