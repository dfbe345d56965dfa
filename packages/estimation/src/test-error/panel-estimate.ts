import { Matrix, solve } from "ml-matrix";
import { Cholesky, computeDotProduct } from "../linalg/index.ts";
import { IntVector } from "../linalg/lists.ts";
import { MISSING } from "../panel/index.ts";
import { computeWithinProducts, type NumericTerm } from "../regression/index.ts";
import {
  buildCovariateTerms,
  computeDenseCodes,
  findEarlierRow,
  gather,
  gatherCodes,
  type GrowthSample,
  type SubjectScores,
} from "../sample/index.ts";

export type ErrorSample = SubjectScores & Pick<GrowthSample, "covariates">;

/** The instrumental-variable estimate needs this many students with three successive years of scores. */
const MIN_STUDENT_COUNT = 2000;
const MIN_ERROR_VARIANCE = 0.02;
const MAX_ERROR_VARIANCE = 0.3;

/**
 * Estimates the error variance of one subject's tests by grade, pooled over years.
 *
 * @param subjects Codes of the prior subjects. The first is the outcome, whose tests are estimated.
 * @returns Variances in squared standard deviations, for the grades that have enough students.
 */
export function estimateErrorVariances(
  sample: ErrorSample,
  subjects: readonly number[],
): Map<number, number> {
  const variances = new Map<number, number>();
  for (const [grade, histories] of collectHistories(sample, subjects)) {
    if (histories[0].length < MIN_STUDENT_COUNT) continue;
    const variance = estimateByInstruments(sample, histories);
    if (Number.isFinite(variance))
      variances.set(grade - 1, Math.min(MAX_ERROR_VARIANCE, Math.max(MIN_ERROR_VARIANCE, variance)));
  }
  return variances;
}

/** By outcome grade, parallel lists of score rows: the outcome, each subject at lag 1, each subject at lag 2. */
function collectHistories(sample: ErrorSample, subjects: readonly number[]): Map<number, Int32Array[]> {
  const { year, grade, subject, length } = sample.panel.scores;
  const { z } = sample.scale;
  const historiesByGrade = new Map<number, IntVector[]>();
  const priorRows = new Int32Array(2 * subjects.length);
  const createLists = (): IntVector[] => Array.from({ length: priorRows.length + 1 }, () => new IntVector());
  for (let row = 0; row < length; row++) {
    if (subject[row] !== subjects[0] || Number.isNaN(z[row])) continue;
    let index = priorRows.length - 1;
    for (; index >= 0; index--) {
      const lag = index < subjects.length ? 1 : 2;
      const priorSubject = subjects[index - (lag - 1) * subjects.length];
      const priorRow = findEarlierRow(sample, row, year[row] - lag, priorSubject);
      if (priorRow === MISSING || grade[priorRow] !== grade[row] - lag) break;
      priorRows[index] = priorRow;
    }
    if (index >= 0) continue;
    const histories = historiesByGrade.getOrInsertComputed(grade[row], createLists);
    histories[0].push(row);
    for (let i = 0; i < priorRows.length; i++) histories[i + 1].push(priorRows[i]);
  }
  return new Map(
    [...historiesByGrade].map(([outcomeGrade, lists]) => [
      outcomeGrade,
      lists.map((list) => list.items.subarray(0, list.length)),
    ]),
  );
}

/**
 * Two-stage least squares within school-years, with the lag-2 scores as instruments for the lag-1 scores.
 * The residual e holds −b times the error of the own prior x, so the variance is −Σ x·e / ((n − m)·b).
 * NaN if the instruments do not identify the slopes.
 */
function estimateByInstruments(sample: ErrorSample, histories: readonly Int32Array[]): number {
  const [rows] = histories;
  const { school, year } = sample.panel.scores;
  const schoolYears = computeDenseCodes([gatherCodes(school, rows), gatherCodes(year, rows)]);
  const scores = histories.map((item): NumericTerm => ({ name: "", values: gather(sample.scale.z, item) }));
  const terms = [...buildCovariateTerms(sample, rows), ...scores];
  const { products, width, sumsOfSquares } = computeWithinProducts(terms, schoolYears.codes);

  // Cross-products of the scores, net of the covariates.
  const covariateCount = width - scores.length;
  const covariateFactor = new Cholesky(
    Float64Array.from(
      { length: covariateCount ** 2 },
      (_, i) => products[Math.floor(i / covariateCount) * width + (i % covariateCount)],
    ),
    covariateCount,
    sumsOfSquares,
  );
  const scoreProducts = scores.map((_, i) => products.subarray((covariateCount + i) * width));
  const netProducts = scoreProducts.map((left) => {
    const slopes = covariateFactor.solve(left);
    return scoreProducts.map(
      (right, j) => left[covariateCount + j] - computeDotProduct(slopes, 0, right, 0, covariateCount),
    );
  });

  const priorCount = (scores.length - 1) / 2;
  const instrumentRows = netProducts.slice(1 + priorCount);
  const slopes = solve(
    new Matrix(instrumentRows.map((row) => row.slice(1, 1 + priorCount))),
    Matrix.columnVector(instrumentRows.map((row) => row[0])),
    true,
  ).to1DArray();
  const ownPrior = netProducts[1];
  const residualProduct = slopes.reduce((total, slope, i) => total - slope * ownPrior[1 + i], ownPrior[0]);
  return slopes[0] > 0 ? -residualProduct / ((rows.length - schoolYears.first.length) * slopes[0]) : NaN;
}
