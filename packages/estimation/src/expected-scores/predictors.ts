import { MISSING } from "../panel/index.ts";
import type { SubjectScores } from "../sample/index.ts";

const MAX_YEARS_BACK = 5;
/** The share of a test's students who must have taken an earlier test for it to be a predictor. */
const MIN_PREDICTOR_SHARE = 0.5;

type ScaledPanel = Pick<SubjectScores, "panel" | "scale">;

/** A subject and grade, in whichever year each student took it. */
export interface EarlierTest {
  readonly subject: number;
  /** As in the panel, so it may be `NO_GRADE`. */
  readonly grade: number;
  /** For each of the input rows, the score row of the student's latest attempt, or MISSING. */
  readonly rows: Int32Array;
}

/** The tests that the students of the score `rows` took in the five years before those rows, by subject and grade. */
export function listEarlierTests({ panel, scale }: ScaledPanel, rows: Int32Array): EarlierTest[] {
  const { student, year, subject, grade } = panel.scores;
  const { z } = scale;
  const testsByKey = new Array<EarlierTest | undefined>(128 * panel.ids.subjects.length).fill(undefined);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    for (let earlier = row - 1; earlier >= 0 && student[earlier] === student[row]; earlier--) {
      if (year[earlier] < year[row] - MAX_YEARS_BACK) break;
      if (year[earlier] === year[row] || Number.isNaN(z[earlier])) continue;
      // The lowest grade is −1.
      const test = (testsByKey[128 * subject[earlier] + grade[earlier] + 1] ??= {
        subject: subject[earlier],
        grade: grade[earlier],
        rows: new Int32Array(rows.length).fill(MISSING),
      });
      if (test.rows[i] === MISSING) test.rows[i] = earlier;
    }
  }
  return testsByKey.filter((test) => test !== undefined);
}

/** The earlier tests that at least half of the students of the score `rows` took. */
export function choosePredictors(scaled: ScaledPanel, rows: Int32Array): EarlierTest[] {
  return listEarlierTests(scaled, rows).filter(
    (test) => countPresent(test.rows) >= MIN_PREDICTOR_SHARE * rows.length,
  );
}

/** `values` at `rows`, with NaN where the row is MISSING. */
export function gatherOptional(values: Float64Array, rows: Int32Array): Float64Array {
  const gathered = new Float64Array(rows.length).fill(NaN);
  for (let i = 0; i < rows.length; i++) if (rows[i] !== MISSING) gathered[i] = values[rows[i]];
  return gathered;
}

function countPresent(rows: Int32Array): number {
  let count = 0;
  for (let i = 0; i < rows.length; i++) if (rows[i] !== MISSING) count++;
  return count;
}
