import { ChalklineError } from "../../errors/index.ts";
import { addMultiple, type CategoryTerm, type NumericTerm, type Term } from "../../regression/index.ts";
import type { Trace } from "../../results/trace.ts";
import {
  buildCovariateTerms,
  computeDenseCodes,
  linkClasses,
  buildPowerTerms,
  buildPriorTerms,
  buildTestTerm,
  type GrowthSample,
  type RowSelection,
} from "../../sample/index.ts";
import { sumBy, computeWeightedMean } from "../../statistics/index.ts";
import { regressWithinUnits, TestErrors, type UnitRegression } from "../../test-error/index.ts";
import { ConnectedSets } from "../common/connected-sets.ts";
import {
  buildScoreBlock,
  buildScoreGroups,
  type ScoreBlock,
  type ScoreGroup,
} from "../common/score-block.ts";
import { poolClasses } from "../hlm/effects.ts";
import type { Autocovariance } from "./details.ts";
import { estimateAutocovariances, computeDefinitenessShortfall } from "./autocovariance.ts";
import { forecastYear, type Forecast, type TeacherYear } from "./forecast.ts";
import type { DriftSettings } from "./settings.ts";
import { splitVariance, type DriftVariances } from "./variances.ts";

export interface DriftFit {
  /** One for the sample's subject. Actual less predicted score keeps the teacher's effect. */
  readonly blocks: readonly [ScoreBlock];
  readonly regression: UnitRegression;
  readonly sets: ConnectedSets;
  readonly testErrors: TestErrors;
  /** Ordered by teacher and year, with the same as columns in `teacherYears`. */
  readonly years: readonly TeacherYear[];
  readonly teacherYears: {
    readonly count: number;
    readonly teacher: Int32Array;
    readonly year: Int32Array;
    readonly students: Int32Array;
    readonly mean: Float64Array;
  };
  /** For each row of the block. */
  readonly teacherYearByRow: Int32Array;
  readonly variances: DriftVariances;
  /** Whether any teacher has two classes in a year, without which teacher and class variance are confounded. */
  readonly separable: boolean;
  readonly lags: readonly Autocovariance[];
  /** What was added to the teachers' variance to make the covariances positive definite. */
  readonly shortfall: number;
  /** From the teacher's years other than this one and those omitted. Null if none is left. */
  forecast(teacherYearIndex: number, omit: (year: number) => boolean): Forecast | null;
}

export function fitDrift(sample: GrowthSample, settings: DriftSettings, trace: Trace): DriftFit {
  const block = buildScoreBlock(sample, linkClasses(sample, settings, trace));
  const classes = buildScoreGroups(block);
  const testErrors = new TestErrors(sample, settings);
  const { regression, sets } = predictScores(block, classes, testErrors, settings, trace);

  const byTeacherYear = [...Map.groupBy(classes, ({ unit, year }) => unit * 2 ** 16 + year).values()];
  const split = splitVariance(byTeacherYear, regression.names.length);
  if (!(split.residual > 0 && Number.isFinite(split.residual)))
    throw new ChalklineError(
      "INSUFFICIENT_DATA",
      "The classes have too few students to tell teachers from chance.",
    );
  const years = byTeacherYear.map((members) => buildTeacherYear(members, split));
  const teachers = Map.groupBy(years, ({ teacher }) => teacher);
  const lags = estimateAutocovariances([...teachers.values()], settings);
  const covariances = lags.map(({ covariance }) => covariance);
  const shortfall = computeDefinitenessShortfall([split.teacher, ...covariances]);
  const variances = { ...split, teacher: split.teacher + shortfall };

  const teacherYearByRow = new Int32Array(block.row.length);
  years.forEach((item, i) => item.classes.forEach(({ start, end }) => teacherYearByRow.fill(i, start, end)));
  trace.record({
    name: "teacher-years",
    description: "Averaged each teacher's classes in a year by precision, and measured how years covary.",
    rowsIn: block.row.length,
    rowsOut: years.length,
    details: { classes: classes.length, "lags estimated": lags.filter(({ estimated }) => estimated).length },
  });
  const byLag = [variances.teacher, ...covariances];
  return {
    blocks: [block],
    regression,
    sets,
    testErrors,
    years,
    teacherYears: {
      count: years.length,
      teacher: new Int32Array(years.map(({ teacher }) => teacher)),
      year: new Int32Array(years.map(({ year }) => year)),
      students: new Int32Array(years.map(({ students }) => students)),
      mean: new Float64Array(years.map(({ mean }) => mean)),
    },
    teacherYearByRow,
    variances,
    separable: years.length < classes.length,
    lags,
    shortfall,
    forecast: (index, omit) => {
      const { teacher, year } = years[index];
      const sources = (teachers.get(teacher) ?? []).filter(
        (other) => other.year !== year && !omit(other.year),
      );
      return sources.length > 0 ? forecastYear(year, sources, byLag) : null;
    },
  };
}

/** The tests, a cubic in each prior score, and the covariates. */
export function buildControlTerms(
  sample: GrowthSample,
  rows: RowSelection,
  testErrors: TestErrors,
): [CategoryTerm, ...Term[]] {
  const cubics = testErrors
    .attach(buildPriorTerms(sample, rows), sample.priors, rows)
    .flatMap(buildCubicTerms);
  return [buildTestTerm(sample, rows), ...cubics, ...buildCovariateTerms(sample, rows)];
}

/**
 * A prior score with its square and cube. By Stein's lemma, f(x) covaries with the normal error of x by the error
 * variance times the mean of f′(x). Taking that mean slope out of each power leaves the error in the linear term alone.
 */
function buildCubicTerms(prior: NumericTerm): NumericTerm[] {
  const { values, errorVariances } = prior;
  const powers = buildPowerTerms(prior);
  if (!errorVariances) return [prior, ...powers];
  const meanSlopes = [
    2 * computeWeightedMean(values, errorVariances),
    3 * computeWeightedMean(powers[0].values, errorVariances),
  ];
  powers.forEach((power, i) => addMultiple(-meanSlopes[i], values, power.values));
  return [prior, ...powers.map((power) => ({ ...power, name: `${power.name}, less its mean slope` }))];
}

/** Slopes come from differences within teachers, so that no part of a teacher's effect is attributed to the controls. */
function predictScores(
  block: ScoreBlock,
  classes: readonly ScoreGroup[],
  testErrors: TestErrors,
  { detectScoreTracking }: DriftSettings,
  trace: Trace,
): Pick<DriftFit, "regression" | "sets"> {
  const { sample, scatterIndex } = block;
  const terms = buildControlTerms(sample, scatterIndex, testErrors);
  testErrors.record(trace);
  const [tests] = terms;
  trace.progress({ phase: "fit", message: "Predicting scores" });
  const regression = regressWithinUnits(
    {
      outcome: block.outcome,
      terms,
      groups: block.unit,
      weights: new Float64Array(block.row.length).fill(1),
    },
    detectScoreTracking ? () => computeDenseCodes([block.school, tests.codes]).codes : null,
  );
  if (!regression.identified && regression.degreesOfFreedom > 0)
    throw new ChalklineError(
      "INSUFFICIENT_DATA",
      "Within teachers, the prior scores vary by no more than their test error. " +
        "The classes have too few students, or testReliabilities are too low.",
    );
  block.predicted.set(regression.fitted);
  const sets = new ConnectedSets(block, tests.codes, tests.levels.length, "test");
  sets.centre(classes);
  sample.tracker.record(trace, {
    name: "regress",
    description:
      "Regressed scores on prior scores, covariates and tests within teachers, leaving teachers' effects in the residuals.",
    details: { terms: regression.names.length },
  });
  return { regression, sets };
}

function buildTeacherYear(classes: readonly ScoreGroup[], variances: DriftVariances): TeacherYear {
  const pooled = poolClasses(classes, variances, Infinity);
  const { unit: teacher, year } = classes[0];
  const students = sumBy(classes, (group) => group.students);
  return { teacher, year, students, mean: pooled.mean, errorVariance: pooled.se ** 2, classes, pooled };
}
