import {
  MISSING,
  type Panel,
  type ScoreTable,
  toNullableGrade,
  USABLE,
} from "@chalkline/estimation/internal";
import { ScoreSummary, encodeTestKey } from "../rules/score-summary.ts";
import { indexTests } from "../rules/test-index.ts";
import type { TestQuality } from "./schema.ts";

const HISTOGRAM_BIN_COUNT = 20;

class TestTally extends ScoreSummary {
  rows = 0;
  setAside = 0;
  withPriorScore = 0;
  atLowest = 0;
  atHighest = 0;
  readonly histogram = new Array<number>(HISTOGRAM_BIN_COUNT).fill(0);

  constructor(readonly firstRow: number) {
    super();
  }

  /** For a second pass, once the range is known. */
  addToHistogram(score: number): void {
    if (score === this.lowest) this.atLowest++;
    if (score === this.highest) this.atHighest++;
    const position = (score - this.lowest) / (this.highest - this.lowest || 1);
    this.histogram[Math.min(HISTOGRAM_BIN_COUNT - 1, Math.floor(position * HISTOGRAM_BIN_COUNT))]++;
  }
}

export function describeTests({ scores, ids }: Panel): TestQuality[] {
  const { year, subject, grade } = scores;
  const tallies = tallyTests(scores);
  return [...tallies]
    .sort(([a], [b]) => a - b)
    .map(([, tally]) => {
      const {
        firstRow: row,
        rows,
        setAside,
        count,
        mean,
        lowest,
        highest,
        atLowest,
        atHighest,
        histogram,
      } = tally;
      const standardDeviation = count > 1 ? tally.standardDeviation : null;
      const hadPriorTest = tallies.has(encodeTestKey(year[row] - 1, subject[row], grade[row] - 1));
      return {
        year: year[row],
        grade: toNullableGrade(grade[row]),
        subject: ids.subjects[subject[row]],
        rows,
        setAside,
        scored: count,
        withPriorScore: hadPriorTest ? tally.withPriorScore : null,
        distribution:
          count > 0 ? { mean, standardDeviation, lowest, highest, atLowest, atHighest, histogram } : null,
      };
    });
}

function tallyTests(scores: ScoreTable): Map<number, TestTally> {
  const { length, student, year, subject, grade, score, setAside } = scores;
  const { tests, firstRows } = indexTests(scores);
  const byTest = firstRows.map((): TestTally | undefined => undefined);
  const lastScored = new Int32Array(2 ** 8).fill(MISSING);
  for (let row = 0; row < length; row++) {
    if (grade[row] === MISSING && setAside[row] !== USABLE) continue;
    const tally = (byTest[tests[row]] ??= new TestTally(row));
    tally.rows++;
    if (setAside[row] !== USABLE) tally.setAside++;
    else if (!Number.isNaN(score[row])) {
      tally.add(score[row]);
      const prior = lastScored[subject[row]];
      if (prior !== MISSING && student[prior] === student[row] && year[prior] === year[row] - 1)
        tally.withPriorScore++;
      lastScored[subject[row]] = row;
    }
  }
  for (let row = 0; row < length; row++) {
    if (setAside[row] !== USABLE || Number.isNaN(score[row])) continue;
    byTest[tests[row]]?.addToHistogram(score[row]);
  }
  const getKey = ({ firstRow: row }: TestTally): number => encodeTestKey(year[row], subject[row], grade[row]);
  return new Map(byTest.filter((tally) => tally !== undefined).map((tally) => [getKey(tally), tally]));
}
