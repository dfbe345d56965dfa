import { MISSING } from "../../panel/index.ts";
import { toGroups, sumByGroup } from "../../regression/index.ts";
import { computeDenseCodes, gather, gatherCodes } from "../../sample/index.ts";
import type { FTest } from "../common/fields.ts";
import { throwInsufficientData, type SkippedAnalyses } from "../common/skipped-analyses.ts";
import { testF } from "../common/inference.ts";
import { findIndexes, tabulate } from "../common/indexes.ts";
import type { Forecasts } from "./forecasts.ts";
import type { LaggedTests } from "./schema.ts";

/** This year's teacher cannot have caused last year's gains, so a link between the two is read as sorting. */
export function runLaggedTests(forecasts: Forecasts, skipped: SkippedAnalyses): LaggedTests {
  const { drift, rows, schools, grades, years, residuals } = forecasts;
  const lastYear = findPreviousYearIndexes(forecasts);
  const lagged = findIndexes(rows.length, (i) => lastYear[i] !== MISSING);
  if (lagged.length === 0)
    throwInsufficientData("This needs students with scores in three successive years and grades.");

  const cohorts = computeDenseCodes([schools, grades, years]).codes;
  const gains = gather(residuals, lastYear);
  const known = gather(gains, lagged);
  const teachers = gatherCodes(drift.teacherYearByRow, lagged);
  const ownCohorts = gatherCodes(cohorts, lagged);
  return {
    plain: forecasts.regress(gains),
    adjusted: forecasts.regress(gather(subtractGroupMeans(residuals, cohorts).deviations, lastYear)),
    leaveThreeOut: skipped.attempt("lagged.leaveThreeOut", () =>
      forecasts.regress(gains, forecasts.forecastWithout(-1, -2)),
    ),
    teacherEffects: analyseVariance(known, new Int32Array(known.length), teachers),
    teacherEffectsWithinSchool: skipped.attempt("lagged.teacherEffectsWithinSchool", () =>
      analyseVariance(known, ownCohorts, computeDenseCodes([ownCohorts, teachers]).codes),
    ),
  };
}

/** Each student's index in the fit a year earlier. MISSING also if they kept their teacher, who did cause that gain. */
function findPreviousYearIndexes({ drift, rows, sample }: Forecasts): Int32Array {
  const [{ unit }] = drift.blocks;
  const positionOfRow = new Int32Array(sample.panel.scores.length).fill(MISSING);
  rows.forEach((row, i) => (positionOfRow[row] = i));
  const positions = gatherCodes(positionOfRow, gatherCodes(sample.priors[0].rows, rows));
  return positions.map((position, i) => (unit[position] === unit[i] ? MISSING : position));
}

/** Whether finer groups explain more than the coarser ones that they lie within. */
function analyseVariance(values: Float64Array, coarse: Int32Array, fine: Int32Array): FTest {
  const [without, within] = [coarse, fine].map((codes) => {
    const { deviations, groups } = subtractGroupMeans(values, codes);
    return { groups, squares: deviations.reduce((total, deviation) => total + deviation * deviation, 0) };
  });
  const [restrictions, errorDf] = [within.groups - without.groups, values.length - within.groups];
  if (restrictions < 1 || errorDf < 1)
    throwInsufficientData("This needs several teachers to compare, each with several students.");
  return testF(
    (without.squares - within.squares) / restrictions / (within.squares / errorDf),
    restrictions,
    errorDf,
  );
}

function subtractGroupMeans(
  values: Float64Array,
  codes: Int32Array,
): { deviations: Float64Array; groups: number } {
  const groups = toGroups(codes);
  const sizes = sumByGroup(new Float64Array(values.length).fill(1), groups);
  const totals = sumByGroup(values, groups);
  return {
    deviations: tabulate(values.length, (i) => values[i] - totals[codes[i]] / sizes[codes[i]]),
    groups: sizes.filter((size) => size > 0).length,
  };
}
