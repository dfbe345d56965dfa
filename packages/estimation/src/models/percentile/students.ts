import { ChalklineError } from "../../errors/index.ts";
import { MISSING } from "../../panel/index.ts";
import type { Trace } from "../../results/trace.ts";
import { gatherCodes, type GrowthSample, ROW_STATUS, sortIntoGroups } from "../../sample/index.ts";
import { scoreCohort, type StudentPercentiles } from "./cohort.ts";
import { createKnotLookup } from "./knots.ts";
import type { PercentileSettings } from "./settings.ts";

/** Gives each student the percentile of the highest order that has a cohort of `minCohort`, and excludes the rest. */
export function computeStudentPercentiles(
  sample: GrowthSample,
  { maxOrder, minCohort, baselineYears }: PercentileSettings,
  trace: Trace,
): StudentPercentiles {
  const { panel, scale, tracker, rows } = sample;
  const { length, year } = panel.scores;
  checkBaselineYears(sample, baselineYears);
  const results = {
    percentile: new Uint8Array(length),
    order: new Uint8Array(length),
    median: new Float32Array(length),
    spread: new Float32Array(length),
  };
  const getKnots = createKnotLookup(panel.scores, scale);
  const hasBaseline = baselineYears.length > 0;
  let cohortCount = 0;
  for (let order = maxOrder; order >= 1; order--) {
    const sequences = groupBySequence(sample, order, !hasBaseline);
    sequences.forEach((members, index) => {
      const fraction = (maxOrder - order + index / sequences.length) / maxOrder;
      trace.progress({ phase: "fit", message: "Fitting the quantile regressions", fraction });
      const fittedRows = hasBaseline ? members.filter((row) => baselineYears.includes(year[row])) : members;
      const scoredRows = members.filter((row) => results.order[row] === 0);
      if (fittedRows.length < minCohort || scoredRows.length === 0) return;
      scoreCohort(sample, { order, fittedRows, scoredRows }, getKnots, results);
      cohortCount++;
    });
  }
  for (const row of rows) if (results.order[row] === 0) tracker.set(row, ROW_STATUS.smallCohort);
  tracker.record(trace, {
    name: "percentiles",
    description:
      "Ranked each score among 100 quantile regressions on splines of the student's earlier scores.",
    details: {
      cohorts: cohortCount,
      "fewest students": minCohort,
      "baseline years": baselineYears.join(", ") || "none",
    },
  });
  return results;
}

function checkBaselineYears({ panel, rows }: GrowthSample, baselineYears: readonly number[]): void {
  if (baselineYears.length === 0 || rows.length === 0) return;
  const years = new Set(gatherCodes(panel.scores.year, rows));
  const absent = baselineYears.find((year) => !years.has(year));
  if (absent === undefined) return;
  throw new ChalklineError(
    "INVALID_SETTINGS",
    `baselineYears names ${absent}, which has no scores with a prior score. These years do: ${[...years].sort().join(", ")}.`,
  );
}

/** The rows that have `order` priors, grouped by the subject, grade and distance in years of each test. */
function groupBySequence(
  { panel, rows, priors }: GrowthSample,
  order: number,
  byYear: boolean,
): Int32Array[] {
  const { year, grade, subject } = panel.scores;
  const lastPriors = priors[order - 1].rows;
  const members = rows.filter((row) => lastPriors[row] !== MISSING);
  if (members.length === 0) return [];
  const years = gatherCodes(year, members);
  const keys = [...(byYear ? [years] : []), gatherCodes(grade, members)];
  for (const prior of priors.slice(0, order)) {
    const priorRows = gatherCodes(prior.rows, members);
    const grades = gatherCodes(grade, priorRows);
    const yearsBack = gatherCodes(year, priorRows);
    for (let i = 0; i < members.length; i++) yearsBack[i] = years[i] - yearsBack[i];
    keys.push(gatherCodes(subject, priorRows), grades, yearsBack);
  }
  const { order: sortOrder, starts } = sortIntoGroups(keys);
  const sorted = gatherCodes(members, sortOrder);
  return Array.from(starts.subarray(1), (end, group) => sorted.subarray(starts[group], end));
}
