import { buildAnnualSample } from "../../expected-scores/index.ts";
import type { Term } from "../../regression/index.ts";
import type { Trace } from "../../results/trace.ts";
import {
  buildCovariateTerms,
  ROW_STATUS,
  gatherCodes,
  groupLinks,
  hasExpectedScore,
  keepGroups,
  KEPT,
  linkUnits,
  type GroupedLinks,
  type GrowthSample,
  type Scale,
} from "../../sample/index.ts";
import { SCORE_TRACKING_NOTE } from "../../test-error/index.ts";
import { listRegressionCoefficients } from "../common/regression.ts";
import {
  buildBlockPriorTerms,
  buildScoreBlock,
  buildScoreGroups,
  type ScoreBlock,
  type ScoreGroup,
} from "../common/score-block.ts";
import { shrinkEffects, type ShrunkEffect } from "../common/shrinkage.ts";
import type { Coefficient, TestError } from "../../results/summary.ts";
import type { ComparisonCell } from "./details.ts";
import { fitCell } from "./cell.ts";
import { type AnnualSettings, teacherYearSettings } from "./settings.ts";
import { formatTestLabel, NO_GRADE, type Panel, type UnitKind } from "../../panel/index.ts";

/** One subject's annual effects. They are ordered by year, grade and unit. */
export interface AnnualFit {
  readonly block: ScoreBlock;
  readonly effects: ShrunkEffect[];
  readonly cells: ComparisonCell[];
  readonly coefficients: Coefficient[];
  readonly droppedTerms: string[];
  readonly notes: string[];
  readonly testErrors: readonly TestError[];
}

/** One regression for each grade and year, with a fixed effect for each unit. */
export function fitAnnual(
  panel: Panel,
  unitKind: UnitKind,
  settings: AnnualSettings,
  trace: Trace,
  sharedScale?: Scale,
): AnnualFit {
  // A composite has further settings, which do not affect its subjects' fits.
  const cacheKey = `annual ${unitKind} ${JSON.stringify(
    Object.keys(teacherYearSettings.shape).map((name) => settings[name as keyof AnnualSettings]),
  )}`;
  return trace.memoize(cacheKey, () => computeAnnualFit(panel, unitKind, settings, trace, sharedScale));
}

function computeAnnualFit(
  panel: Panel,
  unitKind: UnitKind,
  settings: AnnualSettings,
  trace: Trace,
  sharedScale?: Scale,
): AnnualFit {
  const { sample, testErrors } = buildAnnualSample(panel, settings, trace, sharedScale);
  const block = buildScoreBlock(sample, selectComparableUnits(sample, unitKind, settings, trace));
  const usesPriors = block.row.some((row) => !hasExpectedScore(sample.expected, row));
  const priors = usesPriors
    ? testErrors.attach(buildBlockPriorTerms(block), sample.priors, block.scatterIndex)
    : [];
  testErrors.record(trace);
  const covariates = buildCovariateTerms(sample, block.scatterIndex);
  const cells = [
    ...Map.groupBy(buildScoreGroups(block), ({ year, grade }) =>
      computeCellKey(year, grade ?? NO_GRADE),
    ).values(),
  ];

  const fit: AnnualFit = {
    block,
    effects: [],
    cells: [],
    coefficients: [],
    droppedTerms: [],
    notes: [],
    testErrors: testErrors.listTests(),
  };
  cells.forEach((groups, i) => {
    trace.progress({ phase: "fit", message: "Fitting each grade and year", fraction: i / cells.length });
    const isExpected = hasExpectedScore(sample.expected, block.row[groups[0].start]);
    addCell(fit, groups, isExpected ? covariates : [...priors, ...covariates], settings);
  });
  sample.tracker.record(trace, {
    name: "regress",
    description: `Regressed scores on prior scores and covariates in each grade and year, with an effect for each ${unitKind}.`,
    details: { regressions: fit.cells.length, "corrected for test error": countCorrectedCells(fit) },
  });
  trace.record({
    name: "shrink",
    description: `Averaged each ${unitKind}'s growth, and shrank it by its reliability.`,
    rowsIn: sample.tracker.kept,
    rowsOut: fit.effects.length,
  });
  return fit;
}

function countCorrectedCells({ cells }: AnnualFit): number {
  return cells.filter(({ correctedForTestError }) => correctedForTestError).length;
}

function computeCellKey(year: number, grade: number): number {
  return year * 256 + grade;
}

function addCell(
  fit: AnnualFit,
  groups: readonly ScoreGroup[],
  terms: readonly Term[],
  { detectScoreTracking = false }: AnnualSettings,
): void {
  const { block, year, grade, start } = groups[0];
  const { end } = groups[groups.length - 1];
  const { subject, tracker, expected, scale } = block.sample;
  const cellLabel = formatTestLabel(subject, grade, year);
  const cell = fitCell(groups, terms, detectScoreTracking);
  if (!cell) {
    for (let i = start; i < end; i++) tracker.set(block.row[i], ROW_STATUS.notIdentified);
    fit.notes.push(
      `There are no estimates in ${cellLabel}: it has too few students for its terms, ` +
        "or its prior scores vary by no more than their stated error.",
    );
    return;
  }
  if (cell.regression.isScoreTracked) fit.notes.push(`${SCORE_TRACKING_NOTE}: ${cellLabel}.`);
  const { effects, signal, noise } = shrinkEffects(cell.raws);
  const correctedForTestError =
    expected?.correctedTests.has(scale.getTestIndex(block.row[start])) === true ||
    terms.some(
      (term) => "values" in term && term.errorVariances?.subarray(start, end).some((error) => error > 0),
    );
  for (const effect of effects) fit.effects.push(effect);
  fit.cells.push({
    subject,
    year,
    grade,
    students: end - start,
    units: groups.length,
    signal,
    noise,
    correctedForTestError,
  });
  fit.coefficients.push(...listRegressionCoefficients(cell.regression, { subject, year, grade }));
  fit.droppedTerms.push(...cell.regression.dropped.map((term) => `${term} (${cellLabel})`));
}

/** Links ordered by year, grade and unit, without units outside `minStudents`..`maxStudents` or in a cell under `minUnits`. */
export function selectComparableUnits(
  sample: GrowthSample,
  unitKind: UnitKind,
  settings: Pick<AnnualSettings, "minStudents" | "maxStudents" | "minUnits" | "soleTeachers">,
  trace: Trace,
): GroupedLinks {
  const { minStudents, maxStudents, minUnits, soleTeachers = false } = settings;
  const { year, grade } = sample.panel.scores;
  const links = linkUnits(sample, unitKind, { soleTeachers }, trace);
  const grouped = groupLinks(links, [
    gatherCodes(year, links.row),
    gatherCodes(grade, links.row),
    links.unit,
  ]);
  const { row, first, sizes } = grouped;

  const statuses = Uint8Array.from(sizes, (students) => {
    if (students < minStudents) return ROW_STATUS.tooSmall;
    return students > (maxStudents ?? Infinity) ? ROW_STATUS.tooLarge : KEPT;
  });
  const groupsWithinLimits = [...statuses.keys()].filter((group) => statuses[group] === KEPT);
  for (const cell of Map.groupBy(groupsWithinLimits, (group) =>
    computeCellKey(year[row[first[group]]], grade[row[first[group]]]),
  ).values())
    if (cell.length < minUnits) for (const group of cell) statuses[group] = ROW_STATUS.noComparison;

  const kept = keepGroups(grouped, statuses, sample.tracker);
  sample.tracker.record(trace, {
    name: "size-limits",
    description: `Kept each ${unitKind} with enough students in a grade and year, and others to compare with.`,
    details: {
      "fewest students": minStudents,
      "most students": maxStudents ?? "no limit",
      links: kept.row.length,
    },
  });
  return kept;
}
