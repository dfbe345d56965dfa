import { addByCode, fitRegression, type CategoryTerm } from "../../regression/index.ts";
import {
  buildAttributeTerms,
  DEFAULT_COVARIATES,
  computeDenseCodes,
  gather,
  gatherCodes,
  sortIntoGroups,
} from "../../sample/index.ts";
import {
  type MedianInterval,
  PercentileHistogram,
  selectByRank,
  sumBy,
  Z_95,
} from "../../statistics/index.ts";
import type { FittedRun } from "../common/model-fit.ts";
import { getScoreGrowth } from "../common/score-block.ts";

/** How much more than predicted one group of a school's students grew in a year, in standard deviations. */
export interface GroupGrowth {
  /** The code in the panel. */
  readonly school: number;
  readonly year: number;
  /** "all", "prior achievement" or a covariate. Each dimension's groups together hold all the students. */
  readonly dimension: string;
  readonly group: string;
  readonly students: number;
  readonly growth: number;
  /** Null for a group of one. */
  readonly se: number | null;
  readonly lower: number | null;
  readonly upper: number | null;
  /** The same students' mean standardised score in the year. */
  readonly achievement: number;
  /** In a percentile model: their median growth percentile. `growth` is then the percentiles' mean normal quantile. */
  readonly medianSgp: MedianInterval | null;
}

const MOMENT_COUNT = 4;

/** One entry for each student and year, with subjects averaged. */
interface StudentYears {
  readonly rows: Int32Array;
  readonly growth: Float64Array;
  readonly prior: Float64Array;
  readonly score: Float64Array;
  /** In a percentile model. */
  readonly percentiles: Uint8Array | null;
}

/**
 * Computes growth by school, year and student group, in that order. Small groups are not suppressed.
 *
 * @param fitted From `fitModel`.
 * @example
 * const { panel } = simulateDistrict({ schools: 6, years: 3 });
 * const [{ school, group, growth }] = computeGrowthByGroup(fitModel("school-year", panel));
 * console.log(panel.ids.schools[school], group, growth);
 */
export function computeGrowthByGroup(fitted: FittedRun): GroupGrowth[] {
  const { scores } = fitted.panel;
  const studentYears = collectStudentYears(fitted);
  const { rows, growth } = studentYears;
  const schools = gatherCodes(scores.school, rows);
  const years = gatherCodes(scores.year, rows);
  const cells = computeDenseCodes([schools, years]);
  const grades = gatherCodes(scores.grade, rows);
  const thirds = buildPriorTercileTerm(studentYears, [years, grades]);
  const isCorrected = fitted.run.result.summary.testErrors.some(({ variance }) => variance > 0);
  const growthByThird = isCorrected
    ? removePriorTrend(studentYears, computeDenseCodes([cells.codes, grades]).codes)
    : growth;
  const dimensions = [
    { name: "all", codes: new Int32Array(rows.length), levels: ["all"] },
    thirds,
    ...DEFAULT_COVARIATES.flatMap((name) => {
      const column = scores.attributes.get(name);
      return column ? buildAttributeTerms(name, column, rows).filter((term) => "codes" in term) : [];
    }),
  ].map((term) => ({
    ...term,
    moments: sumMomentsByLevel(
      term === thirds ? growthByThird : growth,
      studentYears.score,
      cells.codes,
      cells.first.length,
      term,
    ),
    medians: computeMedians(studentYears, cells.codes, term),
  }));

  const groups: GroupGrowth[] = [];
  cells.first.forEach((first, cell) => {
    for (const { name, levels, moments, medians } of dimensions)
      levels.forEach((group, level) => {
        const index = MOMENT_COUNT * (cell * levels.length + level);
        const students = moments[index];
        if (students === 0) return;
        const mean = moments[index + 1] / students;
        const squares = Math.max(0, moments[index + 2] - students * mean * mean);
        const se = students > 1 ? Math.sqrt(squares / (students - 1) / students) : null;
        const lower = se === null ? null : mean - Z_95 * se;
        const upper = se === null ? null : mean + Z_95 * se;
        groups.push({
          school: schools[first],
          year: years[first],
          dimension: name,
          group,
          students,
          growth: mean,
          se,
          lower,
          upper,
          achievement: moments[index + 3] / students,
          medianSgp: medians.get(index / MOMENT_COUNT) ?? null,
        });
      });
  });
  return groups;
}

function collectStudentYears({ panel, fit }: FittedRun): StudentYears {
  const { student, year, length } = panel.scores;
  const { blocks } = fit;
  const cursors = new Int32Array(blocks.length);
  const capacity = sumBy(fit.blocks, ({ row }) => row.length);
  const rows = new Int32Array(capacity);
  const growth = new Float64Array(capacity);
  const prior = new Float64Array(capacity);
  const score = new Float64Array(capacity);
  const percentiles = blocks.some((block) => block.percentiles) ? new Uint8Array(capacity) : null;
  let last = -1;
  let subjects = 0;
  for (let row = 0; row < length; row++)
    for (let b = 0; b < blocks.length; b++) {
      const { scatterIndex, outcome, predicted } = blocks[b];
      let target = -1;
      // A shared student has the same growth under each of their teachers.
      while (cursors[b] < outcome.length && scatterIndex.rows[cursors[b]] === row)
        target = scatterIndex.targets[cursors[b]++];
      if (target < 0 || Number.isNaN(predicted[target])) continue;
      if (last < 0 || student[rows[last]] !== student[row] || year[rows[last]] !== year[row]) {
        rows[++last] = row;
        subjects = 0;
      }
      subjects++;
      growth[last] += (getScoreGrowth(blocks[b], target) - growth[last]) / subjects;
      if (percentiles) percentiles[last] = blocks[b].percentiles?.[target] ?? 0;
      prior[last] += (blocks[b].prior[target] - prior[last]) / subjects;
      score[last] += (blocks[b].sample.scale.z[row] - score[last]) / subjects;
    }
  return {
    rows: rows.subarray(0, last + 1),
    growth: growth.subarray(0, last + 1),
    prior: prior.subarray(0, last + 1),
    score: score.subarray(0, last + 1),
    percentiles,
  };
}

/**
 * With corrected slopes, a prior score that was low by chance is followed by positive growth, whatever the school does.
 * This removes that common linear trend within each school's grade and year, whose mean growth stays the same.
 */
function removePriorTrend({ growth, prior }: StudentYears, groups: Int32Array): Float64Array {
  const { residuals, groupEffects, groupMeans, coefficients } = fitRegression({
    outcome: growth,
    terms: [{ name: "prior", values: prior }],
    groups,
  });
  if (coefficients.length === 0) return growth;
  const meanGrowth = groupEffects.map((effect, group) => effect + coefficients[0] * groupMeans[group]);
  addByCode(meanGrowth, groups, residuals);
  return residuals;
}

/** Thirds of all the students in a year and grade, not of the school's. */
function buildPriorTercileTerm({ prior }: StudentYears, tests: readonly Int32Array[]): CategoryTerm {
  const codes = new Int32Array(prior.length);
  const { order, starts } = sortIntoGroups(tests);
  for (let test = 0; test + 1 < starts.length; test++) {
    const members = order.subarray(starts[test], starts[test + 1]);
    const values = gather(prior, members);
    const reordered = values.slice();
    const [lower, upper] = [1, 2].map((third) =>
      selectByRank(reordered, Math.floor((third * values.length) / 3)),
    );
    for (let i = 0; i < members.length; i++)
      codes[members[i]] = +(values[i] >= lower) + +(values[i] >= upper);
  }
  return { name: "prior achievement", codes, levels: ["lowest third", "middle third", "highest third"] };
}

/** The median percentile of each cell and level that has students, by cell × level count + level. */
function computeMedians(
  { percentiles }: StudentYears,
  cells: Int32Array,
  { codes, levels }: CategoryTerm,
): Map<number, MedianInterval> {
  const medians = new Map<number, MedianInterval>();
  if (!percentiles) return medians;
  const { order, starts } = sortIntoGroups([cells, codes]);
  const histogram = new PercentileHistogram();
  for (let group = 0; group + 1 < starts.length; group++) {
    histogram.clear();
    for (let i = starts[group]; i < starts[group + 1]; i++) histogram.add(percentiles[order[i]], 1);
    const first = order[starts[group]];
    medians.set(cells[first] * levels.length + codes[first], histogram.computeMedian());
  }
  return medians;
}

/** For each cell and level: the count, sum and sum of squares of `values`, and the sum of `scores`. */
function sumMomentsByLevel(
  values: Float64Array,
  scores: Float64Array,
  cells: Int32Array,
  cellCount: number,
  { codes, levels }: CategoryTerm,
): Float64Array {
  const moments = new Float64Array(MOMENT_COUNT * cellCount * levels.length);
  for (let i = 0; i < values.length; i++) {
    const index = MOMENT_COUNT * (cells[i] * levels.length + codes[i]);
    moments[index]++;
    moments[index + 1] += values[i];
    moments[index + 2] += values[i] * values[i];
    moments[index + 3] += scores[i];
  }
  return moments;
}
