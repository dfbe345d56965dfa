import { USABLE } from "@chalkline/estimation/internal";
import { getReasonCode } from "../assemble/reasons.ts";
import { getColumn, type Table } from "../assemble/table.ts";
import type { ReadOptions } from "../options/read-options.ts";
import { ScoreSummary, encodeTestKey } from "./score-summary.ts";

/** A test with fewer other scores is judged against its whole subject. */
const MIN_REFERENCE_SCORES = 10;
/** On a scale that runs below zero, -8 may be the floor. Only these, or what is farther out, are codes there. */
const NEGATIVE_CODE = /^-(?:9+|9+[6-8]|([6-8])\1+)$/;
const MAX_FLOOR_DEVIATIONS = 15;
/** A scale that reaches this high, and has only a few negative values, all whole, stops at zero. */
const POSITIVE_SCALE = { highest: 20, negativeValues: 3 };

export function isPlaceholderCandidate(score: number): boolean {
  return score <= 0 ? Number.isInteger(score) : score === 999 || score === 9999;
}

/** Sets aside declared codes, and usual codes that lie apart from a test's other scores. Returns the codes found. */
export function setAsidePlaceholders(scores: Table, options: ReadOptions): number[] {
  const score = getColumn<Float64Array>(scores, "score");
  const found = new Set<number>();
  const setAside = (row: number): void => {
    scores.setAside[row] = getReasonCode("placeholder score");
    found.add(score[row]);
  };
  const declared = new Set(options.placeholderScores);
  const candidates: number[] = [];
  for (let row = 0; row < scores.length; row++) {
    if (scores.setAside[row] !== USABLE) continue;
    if (declared.size > 0 && declared.has(score[row])) setAside(row);
    else if (isPlaceholderCandidate(score[row])) candidates.push(row);
  }
  if (options.detectPlaceholders && candidates.length > 0)
    findOutlierRows(scores, candidates).forEach(setAside);
  return [...found].sort((a, b) => a - b);
}

function findOutlierRows(scores: Table, candidates: readonly number[]): number[] {
  const [year, subject, grade, score] = ["year", "subject", "grade", "score"].map((field) =>
    getColumn(scores, field),
  );
  const getTestKey = (row: number): number => encodeTestKey(year[row], subject[row], grade[row]);
  const byTest = new Map<number, ScoreSummary>();
  const bySubject = new Map<number, ScoreSummary>();
  const create = (): ScoreSummary => new ScoreSummary();
  for (let row = 0; row < scores.length; row++) {
    if (scores.setAside[row] !== USABLE || Number.isNaN(score[row]) || isPlaceholderCandidate(score[row]))
      continue;
    byTest.getOrInsertComputed(getTestKey(row), create).add(score[row]);
    bySubject.getOrInsertComputed(subject[row], create).add(score[row]);
  }
  return [...Map.groupBy(candidates, getTestKey)].flatMap(([test, rows]) => {
    const testSummary = byTest.getOrInsertComputed(test, create);
    const others =
      testSummary.count >= MIN_REFERENCE_SCORES
        ? testSummary
        : bySubject.getOrInsertComputed(subject[rows[0]], create);
    const codes = findOutlierValues([...new Set(rows.map((row) => score[row]))], others);
    return rows.filter((row) => codes.has(score[row]));
  });
}

/** A value within one standard deviation of the score range extends the range, and is not an outlier. */
function findOutlierValues(values: number[], others: ScoreSummary): Set<number> {
  if (others.count < 2) return new Set();
  const tolerance = others.standardDeviation;
  const stopsAtZero =
    others.lowest > 0 &&
    others.highest >= POSITIVE_SCALE.highest &&
    values.filter((value) => value < 0).length <= POSITIVE_SCALE.negativeValues;
  let lowest = others.lowest;
  const outliers: number[] = [];
  for (const value of values.sort((a, b) => b - a)) {
    if (value > others.highest + tolerance || value < lowest - tolerance || (stopsAtZero && value < 0))
      outliers.push(value);
    else lowest = Math.min(lowest, value);
  }
  const canBeFloor = (value: number): boolean =>
    lowest < 0 &&
    value < 0 &&
    value > others.mean - MAX_FLOOR_DEVIATIONS * tolerance &&
    !NEGATIVE_CODE.test(String(value));
  return new Set(outliers.filter((value) => !canBeFloor(value)));
}
