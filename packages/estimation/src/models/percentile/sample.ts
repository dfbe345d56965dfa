import { ChalklineError } from "../../errors/index.ts";
import { MISSING, type Panel } from "../../panel/index.ts";
import type { Trace } from "../../results/trace.ts";
import {
  buildNoSpreadNotes,
  findEarlierRow,
  type GrowthSample,
  listSkippedYears,
  ROW_STATUS,
  selectSubjectScores,
  type SubjectScores,
} from "../../sample/index.ts";
import type { PercentileSettings } from "./settings.ts";

interface PriorTest {
  readonly subjectCode: number;
  readonly grade: number | null;
}

/** The outcome scores with at least one prior. `priors[k]` is the prior at lag k + 1, MISSING after a gap. */
export function buildPercentileSample(
  panel: Panel,
  settings: PercentileSettings,
  trace: Trace,
): GrowthSample {
  const scored = selectSubjectScores(panel, settings, trace);
  const { subjectCode, scale, tracker } = scored;
  const { scores } = panel;
  const priorTests = resolvePriorTests(panel, settings);
  const subjects = [...new Set([subjectCode, ...priorTests.map((test) => test.subjectCode)])];
  const skippedLists = subjects.map((subject) => listSkippedYears(scored, [subject]));
  const skipped = [...new Set(skippedLists.flat())].filter((year) =>
    subjects.every((subject) => !scale.wasTested(year, subject)),
  );
  const bridged = settings.twoYearGrowth ? skipped.filter((year) => !skipped.includes(year - 1)) : [];
  const getYearsBack = (row: number): number => (bridged.includes(scores.year[row] - 1) ? 2 : 1);

  const priors = Array.from({ length: settings.maxOrder }, (_, lag) => ({
    name: `prior ${lag + 1}`,
    rows: new Int32Array(scores.length).fill(MISSING),
  }));
  for (const row of tracker.listKeptRows()) {
    for (let lag = 0, later = row; lag < priors.length && later !== MISSING; lag++)
      later = priors[lag].rows[row] = findPrior(scored, later, getYearsBack(later), priorTests);
    if (priors[0].rows[row] !== MISSING) continue;
    const priorYear = scores.year[row] - getYearsBack(row);
    if (skipped.includes(priorYear)) tracker.set(row, ROW_STATUS.skippedYear);
    else if (findEarlierRow(scored, row, priorYear, subjectCode) === MISSING)
      tracker.set(row, ROW_STATUS.noPrior);
    else tracker.set(row, ROW_STATUS.irregularGrade);
  }
  tracker.record(trace, {
    name: "prior-scores",
    description: "Joined each score to the student's unbroken sequence of earlier scores.",
    details: { "highest order": settings.maxOrder, "prior tests named": priorTests.length },
  });

  const resumed = skipped.filter((year) => scale.wasTested(year + 1, subjectCode));
  const labels = resumed
    .filter((year) => bridged.includes(year))
    .map((year) => `two-year growth in ${year + 1}`);
  const notes = resumed
    .filter((year) => !bridged.includes(year))
    .map(
      (year) =>
        `Testing was skipped in ${year}, so ${year + 1} has no percentiles. The setting twoYearGrowth bridges one such year.`,
    );
  notes.push(...buildNoSpreadNotes(scored, subjects));
  if (tracker.kept === 0 && priorTests.length === 0)
    notes.push(
      'For a course, name the tests that precede it in the setting priorTests, as [{"subject": "math"}].',
    );
  return { ...scored, rows: tracker.listKeptRows(), priors, covariates: [], labels, notes };
}

function resolvePriorTests({ ids }: Panel, { priorTests }: PercentileSettings): PriorTest[] {
  return priorTests.map(({ subject, grade }) => {
    const subjectCode = ids.subjects.indexOf(subject);
    if (subjectCode !== MISSING) return { subjectCode, grade };
    throw new ChalklineError(
      "INVALID_SETTINGS",
      `priorTests names the subject "${subject}", which the data lacks. Its subjects are: ${ids.subjects.join(", ")}.`,
    );
  });
}

/** The score before `row`: in its subject and the grade below, or else on the first of `priorTests` that was taken. */
function findPrior(
  scored: SubjectScores,
  row: number,
  yearsBack: number,
  priorTests: readonly PriorTest[],
): number {
  const { year, grade, subject } = scored.panel.scores;
  const sameSubject = findEarlierRow(scored, row, year[row] - yearsBack, subject[row]);
  if (sameSubject !== MISSING && grade[sameSubject] === grade[row] - yearsBack) return sameSubject;
  for (const test of priorTests) {
    const prior = findEarlierRow(scored, row, year[row] - yearsBack, test.subjectCode);
    if (prior !== MISSING && (test.grade ?? grade[prior]) === grade[prior]) return prior;
  }
  return MISSING;
}
