import { ChalklineError } from "../../errors/index.ts";
import {
  computeWithinProducts,
  fitRegression,
  type NumericTerm,
  type Regression,
} from "../../regression/index.ts";
import { composeIndexes, expandGroupCodes } from "../../sample/index.ts";
import { computeMean, computeVariance } from "../../statistics/index.ts";
import type { TestErrors } from "../../test-error/index.ts";
import type { ScoreBlock } from "../common/score-block.ts";
import { buildCohortTerms, SCORES_PER_STUDENT } from "./sample.ts";

/** Above this standard error, the data cannot separate the two corrected slopes of the final grade. */
const MAX_SLOPE_SE = 0.2;

/** The fixed part of the cohort models. */
export interface CohortDesign {
  /** Terms whose coefficients each mixed model estimates. */
  readonly terms: readonly NumericTerm[];
  /** With the correction for test error: the slopes on prior scores, whose fitted values are an offset. */
  readonly slopes: Regression | null;
  /** What the mixed models are fitted to. A student's two values add up to their scores less the offset. */
  readonly response: Float64Array;
}

/**
 * A mixed model cannot allow for error in a predictor. So corrected slopes are estimated first, within each
 * school's cohort and outcome grade, pooled over cohorts.
 */
export function buildCohortDesign(
  block: ScoreBlock,
  firstGrade: number,
  testErrors: TestErrors,
): CohortDesign {
  const terms = buildCohortTerms(block, firstGrade);
  const variances = testErrors.getVariances(composeIndexes(block.sample.priors[0].rows, block.scatterIndex));
  if (!variances) return { terms, slopes: null, response: block.outcome };

  const [isMiddle, ...priors] = terms;
  const [, ...errors] = buildCohortTerms({ ...block, prior: variances }, firstGrade);
  const [firstForMiddle, firstForFinal, middleForFinal] = priors.map((term, i) => ({
    ...term,
    errorVariances: errors[i].values,
  }));
  const groups = expandGroupCodes(block.starts).map(
    (code, i) => SCORES_PER_STUDENT * code + (i % SCORES_PER_STUDENT),
  );
  const fitSlopes = (...slopeTerms: NumericTerm[]): Regression =>
    fitRegression({ outcome: block.outcome, terms: slopeTerms, groups });

  let slopes = fitSlopes(firstForMiddle, firstForFinal, middleForFinal);
  if (!slopes.identified || slopes.covariance.some((value) => value > MAX_SLOPE_SE ** 2)) {
    const reduced = fitSlopes(firstForMiddle, middleForFinal);
    slopes = { ...reduced, dropped: [...reduced.dropped, firstForFinal.name] };
  }
  if (!slopes.identified)
    throw new ChalklineError(
      "INSUFFICIENT_DATA",
      "Within schools' cohorts, the prior scores vary by no more than their test error. " +
        "The cohorts have too few students, or testReliabilities are too low.",
    );
  const { fitted } = slopes;
  const response = block.outcome.map((value, i) => value - fitted[i]);
  removeNegativeCovariance(response, block.starts);
  return { terms: [isMiddle], slopes, response };
}

/**
 * The middle score's error adds to one of a student's two values and subtracts from the other. A random intercept
 * cannot take a negative covariance, so the model would overstate the noise in a student's mean and shrink schools
 * too far. This scales the students' differences until that covariance is 0, and leaves their means as they are.
 */
function removeNegativeCovariance(response: Float64Array, starts: Int32Array): void {
  const studentCount = response.length / SCORES_PER_STUDENT;
  const means = new Float64Array(studentCount);
  const halfDifferences = new Float64Array(studentCount);
  for (let i = 0; i < studentCount; i++) {
    means[i] = (response[2 * i] + response[2 * i + 1]) / 2;
    halfDifferences[i] = response[2 * i] - means[i];
  }
  const cohortCodes = expandGroupCodes(starts.map((start) => start / SCORES_PER_STUDENT));
  const { products } = computeWithinProducts([{ name: "mean", values: means }], cohortCodes);
  const meanVariance = products[0] / (studentCount - (starts.length - 1));
  const factor = Math.sqrt(meanVariance / computeVariance(halfDifferences));
  if (!(factor < 1)) return;
  const centre = computeMean(halfDifferences);
  for (let i = 0; i < studentCount; i++) {
    const halfDifference = centre + factor * (halfDifferences[i] - centre);
    response[2 * i] = means[i] + halfDifference;
    response[2 * i + 1] = means[i] - halfDifference;
  }
}
