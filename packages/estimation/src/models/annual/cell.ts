import { computeDotProduct } from "../../linalg/index.ts";
import { addMultiple, sliceTerm, type Regression, type Term } from "../../regression/index.ts";
import { hasExpectedScore } from "../../sample/index.ts";
import { sum, computeWeightedMean } from "../../statistics/index.ts";
import { regressWithinUnits, type UnitRegression } from "../../test-error/index.ts";
import type { ScoreGroup } from "../common/score-block.ts";
import { snapToZero, type RawEffect } from "../common/shrinkage.ts";

const SINGLE_GROUP_WEIGHTS = [1];

export interface CellFit {
  readonly regression: UnitRegression;
  readonly raws: readonly RawEffect[];
}

/** Fits the units of one grade and year, and fills in their predictions. Null if slopes or errors are not identified. */
export function fitCell(
  groups: readonly ScoreGroup[],
  terms: readonly Term[],
  detectScoreTracking: boolean,
): CellFit | null {
  const { block, start } = groups[0];
  const { end } = groups[groups.length - 1];
  const codes = new Int32Array(end - start);
  groups.forEach((group, code) => codes.fill(code, group.start - start, group.end - start));
  const weights = block.share.subarray(start, end);
  const outcome = block.outcome.slice(start, end);
  const expected = hasExpectedScore(block.sample.expected, block.row[start])
    ? block.prior.subarray(start, end)
    : null;
  if (expected) addMultiple(-1, expected, outcome);
  const regression = regressWithinUnits(
    {
      outcome,
      terms: terms.map((term) => sliceTerm(term, start, end)),
      weights,
      groups: codes,
    },
    detectScoreTracking ? () => block.school.subarray(start, end) : null,
  );
  if (!regression.identified) return null;

  const { groupEffects, groupWeights, fitted, residuals } = regression;
  const average = computeWeightedMean(groupEffects, groupWeights);
  fillPredictions(fitted, average, block.predicted.subarray(start, end));
  if (expected) addMultiple(1, expected, block.predicted.subarray(start, end));
  const fromSlopes = computeSlopeVariances(regression);
  const raws = groups.map((group, code): RawEffect => {
    const { unit, year, grade, students } = group;
    const squares = sumWeightedSquares(weights, residuals, group.start - start, group.end - start);
    const fromStudents = ((students / (students - 1)) * squares) / groupWeights[code] ** 2;
    const rawSe = Math.sqrt(fromStudents + fromSlopes[code]);
    const raw = groupEffects[code] - average;
    return {
      unit,
      span: "year",
      year,
      grade,
      students,
      raw,
      rawSe,
      groups: [group],
      mix: SINGLE_GROUP_WEIGHTS,
    };
  });
  const fitsExactly = raws.some(({ rawSe }) => snapToZero(rawSe * rawSe) === 0);
  return fitsExactly ? null : { regression, raws };
}

function fillPredictions(fitted: Float64Array, intercept: number, predicted: Float64Array): void {
  for (let i = 0; i < fitted.length; i++) predicted[i] = fitted[i] + intercept;
}

function sumWeightedSquares(
  weights: Float64Array,
  residuals: Float64Array,
  start: number,
  end: number,
): number {
  let squares = 0;
  for (let i = start; i < end; i++) squares += (weights[i] * residuals[i]) ** 2;
  return squares;
}

/** d′Vd for each unit, where d is how its students' means differ from the cell's. */
function computeSlopeVariances({ groupMeans, groupWeights, covariance, names }: Regression): Float64Array {
  const size = names.length;
  const total = sum(groupWeights);
  const overall = new Float64Array(size);
  for (let group = 0; group < groupWeights.length; group++)
    for (let i = 0; i < size; i++) overall[i] += (groupWeights[group] * groupMeans[group * size + i]) / total;
  const meanDifference = new Float64Array(size);
  return groupWeights.map((_, group) => {
    for (let i = 0; i < size; i++) meanDifference[i] = groupMeans[group * size + i] - overall[i];
    let variance = 0;
    for (let i = 0; i < size; i++)
      variance += meanDifference[i] * computeDotProduct(covariance, i * size, meanDifference, 0, size);
    return Math.max(0, variance);
  });
}
