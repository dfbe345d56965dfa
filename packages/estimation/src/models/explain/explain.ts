import { ChalklineError } from "../../errors/index.ts";
import { listPredictorRows } from "../../expected-scores/index.ts";
import { MISSING, getSourceLine, toNullableGrade } from "../../panel/index.ts";
import { sumBy } from "../../statistics/index.ts";
import type { FittedRun } from "../common/model-fit.ts";
import { computeGrowth, getScoreGrowth, sumWeights } from "../common/score-block.ts";
import type { CountedStudent, ExplainedPart, Explanation, TestScore } from "../../results/explanation.ts";
import type { EstimateKey } from "../../results/result.ts";
import { listLeftOutStudents } from "./left-out.ts";
import type { ExplainedEffect, ExplainedGroup, ExplainedRun, ExplainedSample } from "./source.ts";
import { listUnratedUnits } from "./unrated.ts";

/**
 * Derives one estimate from its students' rows. For an unrated unit it lists who was left out.
 *
 * @param fitted From `fitModel`.
 * @param key One of the run's estimates or unrated units.
 * @throws A `ChalklineError` with code `NOT_FOUND` if the run has no such key.
 * @example
 * const { panel } = simulateDistrict({ schools: 6, years: 3 });
 * const fitted = fitModel("teacher-year", panel);
 * const { counted, leftOut } = explainEstimate(fitted, fitted.run.result.estimates[0]);
 * console.log(counted[0].contribution, leftOut.length);
 */
export function explainEstimate(fitted: FittedRun, key: EstimateKey): Explanation {
  const matchesKey = ({ unit, span, year, grade }: EstimateKey): boolean =>
    unit === key.unit && span === key.span && year === key.year && grade === key.grade;
  const { estimates } = fitted.run.result;
  const index = estimates.findIndex(matchesKey);
  const estimate = index >= 0 ? estimates[index] : listUnratedUnits(fitted, key.unit).find(matchesKey);
  if (!estimate)
    throw new ChalklineError(
      "NOT_FOUND",
      `No estimate for unit=${key.unit}, span=${key.span}, year=${key.year}, grade=${key.grade}.`,
    );

  const { panel, fit } = fitted;
  const { unitKind, summary } = fitted.run.result;
  const run = {
    panel,
    unitKind,
    windowYears: summary.windowYears,
    samples: fit.samples,
    coverage: fit.coverage,
  };
  return { estimate, ...explainEffect(run, key, index >= 0 ? fit.effects[index] : null) };
}

/** Lists the students and the arithmetic behind `effect`, which is null for an unrated unit. */
export function explainEffect(
  run: ExplainedRun,
  key: EstimateKey,
  effect: ExplainedEffect | null,
): Omit<Explanation, "estimate"> {
  const groups = effect?.groups ?? [];
  const { weights, steps } = effect?.derive() ?? { weights: [], steps: [] };
  const parts = groups.map((group, i) => explainPart(group, weights[i]));
  return {
    counted: groups.flatMap((group, part) => listCountedStudents(group, part, weights[part])),
    leftOut: listLeftOutStudents(run, key, groups),
    parts,
    yearWeights: Array.from(
      Map.groupBy(parts, ({ year }) => year),
      ([year, yearParts]) => ({
        year,
        weight: sumBy(yearParts, ({ weight }) => weight),
      }),
    ),
    steps,
  };
}

function explainPart(group: ExplainedGroup, weight: number): ExplainedPart {
  const { block, year, grade, students } = group;
  const growth = computeGrowth(group);
  return {
    subject: block.sample.subject,
    year,
    grade,
    students,
    growth,
    weight,
    contribution: weight * growth,
  };
}

function listCountedStudents(group: ExplainedGroup, part: number, weight: number): CountedStudent[] {
  const { sample, link, share, weight: scoreWeights = share, predicted, percentiles } = group.block;
  const { panel, scale, priors, expected } = sample;
  const total = sumWeights(group);
  return Array.from(group.block.row.subarray(group.start, group.end), (row, offset) => {
    const i = group.start + offset;
    const priorRows = [
      ...priors.map(({ rows }) => rows[row]).filter((prior) => prior !== MISSING),
      ...(expected ? listPredictorRows(sample, row, expected.predictorsByTest) : []),
    ];
    return {
      student: panel.scores.student[row],
      school: panel.scores.school[row],
      row,
      part,
      actual: getTestScore(sample, row),
      priors: priorRows.map((prior) => getTestScore(sample, prior)),
      predicted: predicted[i],
      predictedScore: scale.toScore(row, predicted[i]),
      growthPercentile: percentiles?.[i] ?? null,
      share: share[i],
      weight: scoreWeights[i],
      link: link && panel.roster ? getSourceLine(panel, panel.roster, link[i]) : null,
      contribution: total > 0 ? (weight * scoreWeights[i] * getScoreGrowth(group.block, i)) / total : 0,
    };
  });
}

function getTestScore({ panel, scale }: ExplainedSample, row: number): TestScore {
  const { scores, ids } = panel;
  return {
    subject: ids.subjects[scores.subject[row]],
    year: scores.year[row],
    grade: toNullableGrade(scores.grade[row]),
    score: scores.score[row],
    standardised: scale.z[row],
    source: getSourceLine(panel, scores, row),
  };
}
