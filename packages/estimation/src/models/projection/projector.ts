import {
  choosePredictors,
  type EarlierTest,
  estimateCovariance,
  gatherOptional,
  groupByMissingPattern,
  selectSubmatrix,
} from "../../expected-scores/index.ts";
import { Cholesky, computeDotProduct } from "../../linalg/index.ts";
import { MISSING } from "../../panel/index.ts";
import type { SubjectScores } from "../../sample/index.ts";
import { computeMean, computeNormalCdf } from "../../statistics/index.ts";
import type { NormalScores, TestDistribution } from "./normal-scores.ts";

/** The fewest students from whom a covariance is estimated. */
export const MIN_TRAINING_STUDENTS = 100;

export interface ProjectionData extends SubjectScores {
  readonly normalScores: NormalScores;
}

/** The distribution of each student's normal score on the target test. NaN for a student with no predictor. */
export interface ConditionalScores {
  readonly means: Float64Array;
  readonly sds: Float64Array;
}

/** The joint distribution of one test's normal scores and the earlier ones up to a grade. The test is the last column. */
export interface Projector {
  readonly predictors: readonly Pick<EarlierTest, "subject" | "grade">[];
  readonly means: readonly number[];
  readonly covariance: Float64Array;
  readonly converged: boolean;
}

/** Fits to the students who took `test`. Null if they have no predictor up to `presentGrade`, or are too few. */
export function fitProjector(
  data: ProjectionData,
  test: TestDistribution,
  presentGrade: number,
): Projector | null {
  const predictors = choosePredictors(data, test.rows).filter(({ grade }) => grade <= presentGrade);
  if (predictors.length === 0) return null;
  const minCount = Math.min(2, predictors.length);
  const isKept = test.rows.map(
    (_, i) => +(predictors.filter(({ rows }) => rows[i] !== MISSING).length >= minCount),
  );
  const columns = [...predictors, test].map(({ rows }) =>
    gatherOptional(
      data.normalScores.values,
      rows.filter((_, i) => isKept[i]),
    ),
  );
  if (columns[0].length < MIN_TRAINING_STUDENTS) return null;
  const means = columns.map((column) => computeMean(column.filter((value) => !Number.isNaN(value))));
  const { covariance, converged } = estimateCovariance(
    columns.map((column, index) => column.map((value) => value - means[index])),
  );
  return { predictors, means, covariance, converged };
}

/** Projects the students of the score `rows` from their latest attempt at each predictor, up to `lastYear`. */
export function projectStudents(
  { panel, normalScores }: ProjectionData,
  { predictors, means, covariance }: Projector,
  rows: Int32Array,
  lastYear: number,
): ConditionalScores {
  const { student, year, subject, grade } = panel.scores;
  const { values } = normalScores;
  const columns = predictors.map((predictor, index) =>
    Float64Array.from(rows, (row) => {
      let attempt = row;
      while (student[attempt + 1] === student[row]) attempt++;
      for (; student[attempt] === student[row]; attempt--) {
        const isPredictor = subject[attempt] === predictor.subject && grade[attempt] === predictor.grade;
        if (isPredictor && year[attempt] <= lastYear && !Number.isNaN(values[attempt]))
          return values[attempt] - means[index];
      }
      return NaN;
    }),
  );
  const outcome = predictors.length;
  const projected = {
    means: new Float64Array(rows.length).fill(NaN),
    sds: new Float64Array(rows.length).fill(NaN),
  };
  for (const { observed, members } of groupByMissingPattern(columns)) {
    if (observed.length === 0) continue;
    const crossCovariance = selectSubmatrix(covariance, [outcome], observed);
    const slopes = new Cholesky(selectSubmatrix(covariance, observed, observed), observed.length).solve(
      crossCovariance,
    );
    const variance =
      covariance[covariance.length - 1] - computeDotProduct(slopes, 0, crossCovariance, 0, slopes.length);
    for (const member of members) {
      projected.means[member] = observed.reduce(
        (total, column, i) => total + slopes[i] * columns[column][member],
        means[outcome],
      );
      projected.sds[member] = Math.sqrt(Math.max(variance, Number.EPSILON));
    }
  }
  return projected;
}

/** The probability that student `index` reaches `normalCut`. */
export function computeProbability(
  { means, sds }: ConditionalScores,
  index: number,
  normalCut: number,
): number {
  return computeNormalCdf((means[index] - normalCut) / sds[index]);
}
