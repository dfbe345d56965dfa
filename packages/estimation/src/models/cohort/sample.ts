import { MISSING, type Panel } from "../../panel/index.ts";
import type { NumericTerm } from "../../regression/index.ts";
import type { Trace } from "../../results/trace.ts";
import {
  chooseCovariates,
  findEarlierRow,
  ROW_STATUS,
  gatherCodes,
  KEPT,
  buildNoSpreadNotes,
  listSkippedYears,
  sortIntoGroups,
  selectSubjectScores,
  type GrowthSample,
  type ScatterIndex,
  type Scale,
  type SubjectScores,
} from "../../sample/index.ts";
import { buildScoreBlock, type ScoreBlock } from "../common/score-block.ts";
import type { CohortSettings } from "./settings.ts";

/** A student's middle-grade score comes first and their final-grade score next. */
export const SCORES_PER_STUDENT = 2;

/** Students tested in three successive grades and years, in groups ordered by cohort and school. */
export function buildCohortBlock(
  panel: Panel,
  settings: CohortSettings,
  trace: Trace,
  sharedScale?: Scale,
): ScoreBlock {
  const scored = selectSubjectScores(panel, settings, trace, sharedScale);
  const { tracker, subject, subjectCode } = scored;
  const { finals, priorRows, secondPriorRows } = selectCohortStudents(scored, settings.firstGrade);
  tracker.record(trace, {
    name: "follow-cohorts",
    description:
      "Kept the last two scores of students tested in three successive grades, at one school for those two.",
    details: { students: finals.length, "first grade": settings.firstGrade },
  });
  const sample: GrowthSample = {
    ...scored,
    rows: tracker.listKeptRows(),
    priors: [
      { name: `prior ${subject}`, rows: priorRows },
      { name: `second prior ${subject}`, rows: secondPriorRows },
    ],
    // The model has no covariates. These serve the estimate of test error.
    covariates: chooseCovariates(panel, { addCovariates: [], removeCovariates: [] }),
    labels: [],
    notes: [
      ...listSkippedYears(scored, [subjectCode]).map(
        (year) => `Testing was skipped in ${year}, so the cohorts that needed that year have no estimates.`,
      ),
      ...buildNoSpreadNotes(scored, [subjectCode]),
    ],
  };

  const { year, school } = panel.scores;
  const { order, starts } = sortIntoGroups([gatherCodes(year, finals), gatherCodes(school, finals)]);
  const scatterIndex = buildStudentScatterIndex(finals, priorRows, order);
  const row = new Int32Array(scatterIndex.rows.length);
  scatterIndex.targets.forEach((target, i) => (row[target] = scatterIndex.rows[i]));
  return buildScoreBlock(sample, {
    row,
    unit: gatherCodes(school, scatterIndex),
    starts: starts.map((start) => SCORES_PER_STUDENT * start),
    scatterIndex,
  });
}

function buildStudentScatterIndex(
  finals: Int32Array,
  priorRows: Int32Array,
  order: Int32Array,
): ScatterIndex {
  const rows = new Int32Array(SCORES_PER_STUDENT * finals.length);
  const targets = new Int32Array(rows.length);
  for (let i = 0; i < finals.length; i++) {
    rows[2 * i] = priorRows[finals[i]];
    rows[2 * i + 1] = finals[i];
    targets[2 * order[i]] = 2 * i;
    targets[2 * order[i] + 1] = 2 * i + 1;
  }
  return { rows, targets };
}

export function buildCohortTerms({ prior }: ScoreBlock, firstGrade: number): NumericTerm[] {
  const [first, middle, final] = [firstGrade, firstGrade + 1, firstGrade + 2];
  const terms = [
    `grade ${middle} outcome`,
    `grade ${first} score, for grade ${middle}`,
    `grade ${first} score, for grade ${final}`,
    `grade ${middle} score, for grade ${final}`,
  ].map((name) => ({ name, values: new Float64Array(prior.length) }));
  const [isMiddle, firstForMiddle, firstForFinal, middleForFinal] = terms.map(({ values }) => values);
  for (let i = 0; i < prior.length; i += SCORES_PER_STUDENT) {
    isMiddle[i] = 1;
    firstForMiddle[i] = firstForFinal[i + 1] = prior[i];
    middleForFinal[i + 1] = prior[i + 1];
  }
  return terms;
}

function selectCohortStudents(
  scored: SubjectScores,
  firstGrade: number,
): Record<"finals" | "priorRows" | "secondPriorRows", Int32Array> {
  const { tracker, subjectCode } = scored;
  const { year, grade, school, length } = scored.panel.scores;
  const priorRows = new Int32Array(length).fill(MISSING);
  const secondPriorRows = new Int32Array(length).fill(MISSING);
  const candidates = tracker.listKeptRows();
  const finals = new Int32Array(candidates.length);
  const findPreviousGradeRow = (row: number): number => {
    const earlier = row === MISSING ? MISSING : findEarlierRow(scored, row, year[row] - 1, subjectCode);
    return earlier !== MISSING && grade[earlier] === grade[row] - 1 ? earlier : MISSING;
  };

  let count = 0;
  for (let i = 0; i < candidates.length; i++) {
    const row = candidates[i];
    const step = grade[row] - firstGrade;
    // A middle-grade row is marked excluded here, and reset to KEPT when the loop reaches the final-grade row.
    tracker.set(row, step === 1 || step === 2 ? ROW_STATUS.incompleteCohort : ROW_STATUS.outsideCohort);
    if (step !== 2) continue;
    const middle = findPreviousGradeRow(row);
    const first = findPreviousGradeRow(middle);
    if (first === MISSING || tracker.rowStatuses[middle] !== ROW_STATUS.incompleteCohort) continue;
    const status = school[middle] === school[row] ? KEPT : ROW_STATUS.changedSchool;
    tracker.set(middle, status);
    tracker.set(row, status);
    if (status !== KEPT) continue;
    priorRows[row] = middle;
    priorRows[middle] = secondPriorRows[row] = first;
    finals[count++] = row;
  }
  return { finals: finals.subarray(0, count), priorRows, secondPriorRows };
}
