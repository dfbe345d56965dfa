import {
  CORE_SUBJECTS,
  formatTestLabel,
  MISSING,
  NO_GRADE,
  toNullableGrade,
  type Panel,
} from "../panel/index.ts";
import type { Trace } from "../results/trace.ts";
import {
  chooseCovariates,
  findOtherCoreSubject,
  gather,
  gatherCodes,
  hasExpectedScore,
  joinPriorScores,
  KEPT,
  listPriorSubjects,
  resolvePriorYears,
  ROW_STATUS,
  selectSubjectScores,
  type GrowthSample,
  type SampleSettings,
  type Scale,
  type SubjectScores,
} from "../sample/index.ts";
import { TestErrors, type TestErrorSettings } from "../test-error/index.ts";
import { computeExpectedScores } from "./prediction.ts";
import { choosePredictors, gatherOptional, listEarlierTests, type EarlierTest } from "./predictors.ts";
import type { PriorScoreSettings } from "./settings.ts";
import { listAllScoreTests } from "./test-choice.ts";

/** A student needs this many of a test's predictors, or all if it has fewer. */
const MIN_PREDICTOR_COUNT = 2;

type Settings = SampleSettings & TestErrorSettings & PriorScoreSettings;
type TestKey = Pick<EarlierTest, "subject" | "grade">;

/**
 * Builds the sample of the annual models. Each test's scores have either last year's prior scores or an expected score
 * from all earlier ones, as `settings.priorScores` decides. `testErrors` has met the predictors of the latter.
 */
export function buildAnnualSample(
  panel: Panel,
  settings: Settings,
  trace: Trace,
  sharedScale?: Scale,
): { sample: GrowthSample; testErrors: TestErrors } {
  const scored = selectSubjectScores(panel, settings, trace, sharedScale);
  const { scale, tracker } = scored;
  const testErrors = new TestErrors({ ...scored, covariates: chooseCovariates(panel, settings) }, settings);
  const priorYears = resolvePriorYears(scored, listPriorSubjects(scored, settings), settings);
  const tests = listAllScoreTests(scored, settings.priorScores, priorYears);
  const testedYears = resolvePriorYears(scored, [findReferenceSubject(scored)], settings);

  let values: Float64Array | undefined;
  const predictorsByTest = new Map<number, TestKey[]>();
  const correctedTests = new Set<number>();
  const details: Record<string, string> = {};
  const unpredicted: Int32Array[] = [];
  for (const rows of tests) {
    const isAfterSkippedYear = testedYears.unbridged.includes(panel.scores.year[rows[0]] - 1);
    const predictors = isAfterSkippedYear ? [] : choosePredictors(scored, rows);
    if (isAfterSkippedYear) for (const row of rows) tracker.set(row, ROW_STATUS.skippedYear);
    else if (predictors.length === 0) unpredicted.push(rows);
    else {
      values ??= new Float64Array(panel.scores.length).fill(NaN);
      const errorVariances = writeExpectedScores(scored, rows, predictors, testErrors, values);
      if (errorVariances.some((variance) => variance > 0)) correctedTests.add(scale.getTestIndex(rows[0]));
      const keys = predictors.map(({ subject, grade }) => ({ subject, grade }));
      predictorsByTest.set(scale.getTestIndex(rows[0]), keys);
      details[formatRowTest(scored, rows[0])] = keys.map((key) => formatTestKey(panel, key)).join(", ");
    }
  }
  if (values)
    tracker.record(trace, {
      name: "expected-scores",
      description:
        "Predicted the scores on these tests from each student's scores on the earlier tests listed.",
      details,
    });

  const expected = values && { values, correctedTests, predictorsByTest };
  // The join gives most rows of a test without predictors their reason. The rest are too few to represent it.
  const joined = joinPriorScores({ ...scored, expected }, settings, trace, () => {
    for (const rows of unpredicted)
      for (const row of rows)
        if (tracker.rowStatuses[row] === KEPT) tracker.set(row, ROW_STATUS.noPredictors);
  });
  if (!values && settings.priorScores !== "all") return { sample: joined, testErrors };
  const predicted = Object.keys(details).join("; ");
  // A year that skips only this subject does not affect a test with expected scores.
  const usesPriors = joined.rows.some((row) => !hasExpectedScore(expected, row));
  const isRelevant = (text: string): boolean =>
    usesPriors || !(priorYears.labels.includes(text) || priorYears.notes.includes(text));
  const sample = {
    ...joined,
    labels: [...new Set([...joined.labels.filter(isRelevant), ...testedYears.labels])],
    notes: [
      ...new Set([...joined.notes.filter(isRelevant), ...testedYears.notes]),
      ...(values ? [`Expected scores come from all earlier scores in: ${predicted}.`] : []),
    ],
  };
  return { sample, testErrors };
}

/** The subject whose untested years count as skipped. A course or science need not be tested every year. */
function findReferenceSubject(scored: SubjectScores): number {
  const core = CORE_SUBJECTS.includes(scored.subject) ? MISSING : findOtherCoreSubject(scored);
  return core === MISSING ? scored.subjectCode : core;
}

/** Writes the expected score of each of one test's `rows` into `values`, or excludes the row. Returns the predictors' error variances. */
function writeExpectedScores(
  { panel, scale, tracker }: SubjectScores,
  rows: Int32Array,
  predictors: readonly EarlierTest[],
  testErrors: TestErrors,
  values: Float64Array,
): number[] {
  const counts = new Int32Array(rows.length);
  for (const predictor of predictors)
    for (let i = 0; i < rows.length; i++) if (predictor.rows[i] !== MISSING) counts[i]++;
  const minCount = Math.min(MIN_PREDICTOR_COUNT, predictors.length);
  const keptIndexes: number[] = [];
  for (let i = 0; i < rows.length; i++)
    if (counts[i] >= minCount) keptIndexes.push(i);
    else tracker.set(rows[i], ROW_STATUS.tooFewPredictors);
  if (keptIndexes.length === 0) return [];

  const indexes = new Int32Array(keptIndexes);
  const keptRows = gatherCodes(rows, indexes);
  const predictorRows = predictors.map((predictor) => gatherCodes(predictor.rows, indexes));
  const errorVariances = predictorRows.map((earlier) => testErrors.computeMeanVariance(earlier));
  const expected = computeExpectedScores({
    outcome: gather(scale.z, keptRows),
    predictors: predictorRows.map((earlier) => gatherOptional(scale.z, earlier)),
    errorVariances,
    schools: gatherCodes(panel.scores.school, keptRows),
  });
  for (let i = 0; i < keptRows.length; i++)
    if (expected) values[keptRows[i]] = expected[i];
    else tracker.set(keptRows[i], ROW_STATUS.notIdentified);
  return errorVariances;
}

/** The score rows from which the expected score of `row` is computed, latest first. */
export function listPredictorRows(
  scored: Pick<SubjectScores, "panel" | "scale">,
  row: number,
  predictorsByTest: ReadonlyMap<number, readonly TestKey[]>,
): number[] {
  const predictors = predictorsByTest.get(scored.scale.getTestIndex(row)) ?? [];
  return listEarlierTests(scored, Int32Array.of(row))
    .filter((test) =>
      predictors.some(({ subject, grade }) => subject === test.subject && grade === test.grade),
    )
    .map(({ rows }) => rows[0])
    .sort((a, b) => scored.panel.scores.year[b] - scored.panel.scores.year[a]);
}

function formatRowTest({ panel, subject }: SubjectScores, row: number): string {
  return formatTestLabel(subject, toNullableGrade(panel.scores.grade[row]), panel.scores.year[row]);
}

function formatTestKey({ ids }: Panel, { subject, grade }: TestKey): string {
  return grade === NO_GRADE ? ids.subjects[subject] : `grade ${grade} ${ids.subjects[subject]}`;
}
