import { computeDotProduct } from "../linalg/index.ts";
import {
  addMultiple,
  toGroups,
  sumByGroup,
  multiplyElementwise,
  fitRegression,
  type NumericTerm,
  type Regression,
  type RegressionDesign,
  type Term,
} from "../regression/index.ts";
import { sum } from "../statistics/index.ts";

/** Above this ratio of a prior score's variance within units to that within schools, classes are not tracked. */
const MAX_VARIANCE_RATIO = 0.8;
/** Standard errors by which the data must contradict placement by true achievement. */
const MIN_TEST_STATISTIC = 4;

export const SCORE_TRACKING_NOTE =
  "Classes were formed from the prior score itself, so test error is corrected between schools only";

type UnitDesign = Required<Omit<RegressionDesign, "clusters" | "hasIntercept">>;

export interface UnitRegression extends Regression {
  readonly isScoreTracked: boolean;
}

/**
 * Regresses within units. The correction for test error assumes that students are placed by true achievement.
 * If classes are formed from the observed score, a class's mean prior score holds that error, the uncorrected slope
 * is right within a school, and the corrected one can be many times too steep. Where the data shows this, only the
 * school's mean prior score gets the corrected slope.
 *
 * @param getSchoolCodes Codes from 0 of the groups within which classes are formed. Null skips the check.
 */
export function regressWithinUnits(
  design: UnitDesign,
  getSchoolCodes: (() => Int32Array) | null,
): UnitRegression {
  const offset =
    getSchoolCodes && design.terms.some(hasError) ? computeTrackingOffset(design, getSchoolCodes()) : null;
  if (!offset) return { ...fitRegression(design), isScoreTracked: false };
  const outcome = design.outcome.map((value, i) => value - offset[i]);
  const regression = fitRegression({ ...design, outcome, terms: removeErrorVariances(design.terms) });
  addMultiple(1, offset, regression.fitted);
  return { ...regression, isScoreTracked: true };
}

export function removeErrorVariances(terms: readonly Term[]): Term[] {
  return terms.map((term) => (hasError(term) ? { name: term.name, values: term.values } : term));
}

function hasError(term: Term): term is Required<NumericTerm> {
  return "values" in term && term.errorVariances !== undefined;
}

/** What the correction adds to the prediction for each row's school as a whole. Null unless classes follow the score. */
function computeTrackingOffset(design: UnitDesign, schoolCodes: Int32Array): Float64Array | null {
  const { terms, weights, groups } = design;
  const sortedPriors = terms.filter(hasError).flatMap((term) => {
    const ratio =
      sumWithinSquares(term.values, weights, groups) / sumWithinSquares(term.values, weights, schoolCodes);
    return ratio < MAX_VARIANCE_RATIO ? [{ term, ratio }] : [];
  });
  if (sortedPriors.length === 0) return null;
  const corrected = fitRegression({ ...design, groups: schoolCodes });
  if (
    !corrected.identified ||
    !sortedPriors.some(({ term, ratio }) => followsScore(design, corrected, term, ratio))
  )
    return null;
  const uncorrected = fitRegression({ ...design, terms: removeErrorVariances(terms), groups: schoolCodes });
  const difference = corrected.fitted.map((value, i) => value - uncorrected.fitted[i]);
  return computeRowMeans(difference, weights, schoolCodes);
}

/**
 * The residuals of the corrected within-school regression hold −slope × the prior's error. Under placement by true
 * achievement, all of that covariance with the prior lies within units. Under placement by the score, only `ratio` of it.
 */
function followsScore(
  { weights, groups }: UnitDesign,
  { names, coefficients, residuals }: Regression,
  { name, values, errorVariances }: Required<NumericTerm>,
  ratio: number,
): boolean {
  const [priorMeans, residualMeans] = [values, residuals].map((item) =>
    computeRowMeans(item, weights, groups),
  );
  const products = weights.map(
    (weight, i) => weight * (values[i] - priorMeans[i]) * (residuals[i] - residualMeans[i]),
  );
  const unitWeights = sumByGroup(weights, toGroups(groups));
  const errorTotal = sum(
    weights.map((weight, i) => weight * errorVariances[i] * (1 - weight / unitWeights[groups[i]])),
  );
  const expected = -coefficients[names.indexOf(name)] * errorTotal;
  const shortfall = 1 - sum(products) / expected;
  const se = Math.sqrt(sum(multiplyElementwise(products, products))) / Math.abs(expected);
  return shortfall > (1 - ratio) / 2 && shortfall > MIN_TEST_STATISTIC * se;
}

/** For each row, the weighted mean of its group. */
function computeRowMeans(values: Float64Array, weights: Float64Array, codes: Int32Array): Float64Array {
  const groups = toGroups(codes);
  const [totals, groupWeights] = [multiplyElementwise(values, weights), weights].map((item) =>
    sumByGroup(item, groups),
  );
  return values.map((_, i) => totals[codes[i]] / groupWeights[codes[i]]);
}

function sumWithinSquares(values: Float64Array, weights: Float64Array, codes: Int32Array): number {
  const groups = toGroups(codes);
  const weighted = multiplyElementwise(values, weights);
  const [totals, groupWeights] = [weighted, weights].map((item) => sumByGroup(item, groups));
  const between = sum(totals.map((total, group) => (total * total) / groupWeights[group] || 0));
  return computeDotProduct(weighted, 0, values, 0, values.length) - between;
}
