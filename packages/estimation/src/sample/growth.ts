import { ChalklineError } from "../errors/index.ts";
import { CORE_SUBJECTS, findPriorTerm, getPriorTermSubject, MISSING, type Panel } from "../panel/index.ts";
import type { Trace } from "../results/trace.ts";
import { ROW_STATUS, KEPT } from "./reasons.ts";
import type { Scale, Test } from "./scale.ts";
import { DEFAULT_COVARIATES, type SampleSettings } from "./settings.ts";
import { requireAttribute, buildNoSpreadNotes, selectSubjectScores, type SubjectScores } from "./subject.ts";

export interface PriorScore {
  readonly name: string;
  /** For each score row, the row of this prior score, or MISSING. */
  readonly rows: Int32Array;
}

/** Scores predicted from all of each student's earlier scores. */
export interface ExpectedScores {
  /** By score row, relative to the test's mean expected score. NaN where the row has prior scores instead. */
  readonly values: Float64Array;
  /** By `Scale.getTestIndex`: the tests whose slopes allow for error in the predictors. */
  readonly correctedTests: ReadonlySet<number>;
  /** By `Scale.getTestIndex`: the earlier tests from which expected scores are computed. */
  readonly predictorsByTest: ReadonlyMap<number, readonly Pick<Test, "subject" | "grade">[]>;
}

/** Outcome scores that have the prior scores that a model needs, or an expected score. */
export interface GrowthSample extends SubjectScores {
  /** Score rows, in order. */
  readonly rows: Int32Array;
  /** The outcome subject's comes first. */
  readonly priors: readonly PriorScore[];
  readonly expected?: ExpectedScores;
  readonly covariates: readonly string[];
  readonly labels: readonly string[];
  readonly notes: readonly string[];
}

/** How years without testing affect the years after them. */
export interface PriorYears {
  /** Skipped years whose next year gets no estimates. */
  readonly unbridged: readonly number[];
  readonly getPriorYear: (year: number) => number;
  readonly labels: readonly string[];
  readonly notes: readonly string[];
}

type ScoresToJoin = SubjectScores & Pick<GrowthSample, "expected">;

export function buildGrowthSample(
  panel: Panel,
  settings: SampleSettings,
  trace: Trace,
  sharedScale?: Scale,
): GrowthSample {
  return joinPriorScores(selectSubjectScores(panel, settings, trace, sharedScale), settings, trace);
}

/**
 * Joins last year's scores to each kept row that has no expected score, or excludes the row.
 *
 * @param excludeFurtherRows Runs after the join, so that its exclusions are in the same step of lineage.
 */
export function joinPriorScores(
  scored: ScoresToJoin,
  settings: SampleSettings,
  trace: Trace,
  excludeFurtherRows?: () => void,
): GrowthSample {
  const { panel, subjectCode, tracker, expected } = scored;
  const covariates = chooseCovariates(panel, settings);
  const subjects = listPriorSubjects(scored, settings);
  const {
    unbridged,
    getPriorYear,
    labels,
    notes: skippedYearNotes,
  } = resolvePriorYears(scored, subjects, settings);
  if (unbridged.length > 0)
    for (const row of tracker.listKeptRows())
      if (unbridged.includes(panel.scores.year[row] - 1) && !hasExpectedScore(expected, row))
        tracker.set(row, ROW_STATUS.skippedYear);

  // With a prior term, the prior scores are that term's in the same year, and the second lags are last year's.
  const priorTerm = findPriorTerm(panel.ids.subjects, scored.subject);
  const getFirstPriorYear = priorTerm === undefined ? getPriorYear : (year: number): number => year;
  const priors = subjects.map((subject) => ({
    name: `prior ${panel.ids.subjects[subject]}`,
    rows: requirePrior(
      scored,
      getPriorSubject(scored, subject),
      getFirstPriorYear,
      subject === subjectCode ? ROW_STATUS.noPrior : ROW_STATUS.noOtherPrior,
    ),
  }));
  if (settings.secondLags)
    for (const subject of subjects)
      priors.push({
        name: `second prior ${panel.ids.subjects[subject]}`,
        rows: requirePrior(
          scored,
          subject,
          (year) => getPriorYear(getFirstPriorYear(year)),
          ROW_STATUS.noSecondPrior,
        ),
      });
  excludeFurtherRows?.();
  tracker.record(trace, {
    name: "prior-scores",
    description:
      priorTerm === undefined
        ? "Joined each score to the student's earlier scores in the grade below."
        : `Joined each score to the student's ${priorTerm} scores of the same year.`,
    details: {
      priors: priors.map(({ name }) => name).join(", "),
      covariates: covariates.join(", ") || "none",
    },
  });

  const notes = [...skippedYearNotes, ...buildNoSpreadNotes(scored, subjects)];
  if (settings.otherSubjectPrior && subjects.length === 1)
    notes.push("The data has no other core subject, so predictions rest on one subject's prior scores.");
  return { ...scored, rows: tracker.listKeptRows(), priors, covariates, labels, notes };
}

export function hasExpectedScore(expected: ExpectedScores | undefined, row: number): boolean {
  return expected !== undefined && !Number.isNaN(expected.values[row]);
}

/** The codes of the subjects whose prior scores a student needs, the outcome's first. */
export function listPriorSubjects(scored: SubjectScores, { otherSubjectPrior }: SampleSettings): number[] {
  const other = otherSubjectPrior ? findOtherCoreSubject(scored) : MISSING;
  const hasOther = other !== MISSING && getPriorSubject(scored, other) !== MISSING;
  return hasOther ? [scored.subjectCode, other] : [scored.subjectCode];
}

/** The code under which the prior scores in subject `code` stand: a prior term's, if the outcome has one. */
function getPriorSubject({ panel, subject }: SubjectScores, code: number): number {
  const { subjects } = panel.ids;
  const priorTerm = findPriorTerm(subjects, subject);
  return priorTerm === undefined ? code : subjects.indexOf(getPriorTermSubject(subjects[code], priorTerm));
}

/** A year is skipped if any of `subjects` was not tested in it. */
export function resolvePriorYears(
  scored: SubjectScores,
  subjects: readonly number[],
  settings: SampleSettings,
): PriorYears {
  const priorTerm = findPriorTerm(scored.panel.ids.subjects, scored.subject);
  if (priorTerm !== undefined)
    return {
      unbridged: [],
      getPriorYear: (year) => year - 1,
      labels: [`growth from ${priorTerm} of the same year`],
      notes: [],
    };
  const skipped = listSkippedYears(scored, subjects);
  const bridged = settings.twoYearGrowth ? skipped.filter((year) => !skipped.includes(year - 1)) : [];
  const unbridged = skipped.filter((year) => !bridged.includes(year));
  const wasTestingResumed = (year: number): boolean => scored.scale.wasTested(year + 1, scored.subjectCode);
  return {
    unbridged,
    getPriorYear: (year) => (bridged.includes(year - 1) ? year - 2 : year - 1),
    labels: bridged.filter(wasTestingResumed).map((year) => `two-year growth in ${year + 1}`),
    notes: unbridged.filter(wasTestingResumed).map((year) => describeSkippedYear(year, settings)),
  };
}

/** The row of the same student's score in `year` and `subject`, or MISSING. Rows are sorted, so it scans backward. */
export function findEarlierRow(
  { panel, scale }: SubjectScores,
  row: number,
  year: number,
  subject: number,
): number {
  const { student, year: years, subject: subjects } = panel.scores;
  for (let index = row - 1; index >= 0 && student[index] === student[row] && years[index] >= year; index--)
    if (years[index] === year && subjects[index] === subject && !Number.isNaN(scale.z[index])) return index;
  return MISSING;
}

/** The code of the second prior subject: reading for math, and math for any other. MISSING if absent. */
export function findOtherCoreSubject({ panel, subject }: SubjectScores): number {
  const codes = CORE_SUBJECTS.filter((name) => name !== subject).map((name) =>
    panel.ids.subjects.indexOf(name),
  );
  return codes.find((code) => code !== MISSING && panel.scores.subject.includes(code)) ?? MISSING;
}

/** Throws INSUFFICIENT_DATA, with the count for each exclusion reason, if no sample has a kept row. */
export function requireRows(samples: readonly GrowthSample[]): void {
  if (samples.some(({ tracker }) => tracker.kept > 0)) return;
  const causes = samples.flatMap(({ subject, tracker, notes }) => {
    const excluded = tracker.exclusions.map(({ reason, rows }) => `${reason} (${rows})`);
    return [`Every ${subject} score was excluded: ${excluded.join(", ")}.`, ...notes];
  });
  throw new ChalklineError("INSUFFICIENT_DATA", causes.join(" "));
}

export function listSkippedYears({ scale }: SubjectScores, subjects: readonly number[]): number[] {
  const years = Array.from({ length: scale.lastYear - scale.firstYear + 1 }, (_, i) => scale.firstYear + i);
  const isComplete = (year: number): boolean => subjects.every((subject) => scale.wasTested(year, subject));
  const first = years.find(isComplete) ?? scale.lastYear;
  return years.filter((year) => year > first && year < scale.lastYear && !isComplete(year));
}

function describeSkippedYear(year: number, { twoYearGrowth }: SampleSettings): string {
  const remedy = twoYearGrowth
    ? "Two-year growth bridges one such year only."
    : "The setting twoYearGrowth measures growth across one such year.";
  return `Testing was skipped in ${year}, so ${year + 1} has no prior scores and no estimates. ${remedy}`;
}

function requirePrior(
  scored: ScoresToJoin,
  subject: number,
  getPriorYear: (year: number) => number,
  statusIfAbsent: number,
): Int32Array {
  const { scale, tracker, expected } = scored;
  const { year, grade, length } = scored.panel.scores;
  const yearsBack = Int8Array.from({ length: scale.lastYear - scale.firstYear + 1 }, (_, i) => {
    return scale.firstYear + i - getPriorYear(scale.firstYear + i);
  });
  const priorRows = new Int32Array(length).fill(MISSING);
  const { rowStatuses: statuses } = tracker;
  const { firstYear } = scale;
  for (let row = 0; row < length; row++) {
    if (statuses[row] !== KEPT || hasExpectedScore(expected, row)) continue;
    const back = yearsBack[year[row] - firstYear];
    const prior = findEarlierRow(scored, row, year[row] - back, subject);
    if (prior === MISSING) tracker.set(row, statusIfAbsent);
    else if (grade[prior] !== grade[row] - back) tracker.set(row, ROW_STATUS.irregularGrade);
    else priorRows[row] = prior;
  }
  return priorRows;
}

export function chooseCovariates(
  { scores }: Panel,
  { addCovariates, removeCovariates }: Pick<SampleSettings, "addCovariates" | "removeCovariates">,
): string[] {
  const known: readonly string[] = [...DEFAULT_COVARIATES, ...addCovariates];
  const unknown = removeCovariates.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new ChalklineError(
      "INVALID_SETTINGS",
      `"${unknown}" cannot be removed, as it is not a covariate. They are: ${known.join(", ")}.`,
    );
  for (const name of addCovariates) requireAttribute(scores, name, "score");
  return [...new Set(known)].filter(
    (name) => scores.attributes.has(name) && !removeCovariates.includes(name),
  );
}
