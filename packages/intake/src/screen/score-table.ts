import { formatTestLabel, toNullableGrade, USABLE } from "@chalkline/estimation/internal";
import { forEachDuplicateKeyRange, getColumn, getLabels, SORT_KEYS, type Table } from "../assemble/table.ts";
import type { DuplicateKeyRange } from "../rules/repeats.ts";
import { indexTests, type TestIndex } from "../rules/test-index.ts";

/** The scores, with the indexes that the checks share. */
export interface IndexedScores extends TestIndex {
  readonly table: Table;
  readonly score: Float64Array;
  /** Runs of rows with one student, year and subject. */
  readonly duplicateRanges: readonly DuplicateKeyRange[];
}

export function indexScores(table: Table): IndexedScores {
  const [year, subject, grade] = ["year", "subject", "grade"].map((field) => getColumn(table, field));
  const duplicateRanges: DuplicateKeyRange[] = [];
  forEachDuplicateKeyRange(table, SORT_KEYS.scores, (start, end) => duplicateRanges.push([start, end]));
  return {
    table,
    score: getColumn<Float64Array>(table, "score"),
    duplicateRanges,
    ...indexTests({ year, subject, grade }),
  };
}

export function describeTest({ table, firstRows }: IndexedScores, test: number): string {
  const [year, subject, grade] = ["year", "subject", "grade"].map(
    (field) => getColumn(table, field)[firstRows[test]],
  );
  return formatTestLabel(getLabels(table, "subject")[subject], toNullableGrade(grade), year);
}

export function countUsableRowsByTest({ table, tests, firstRows }: IndexedScores): Int32Array {
  const counts = new Int32Array(firstRows.length);
  for (let row = 0; row < tests.length; row++) if (table.setAside[row] === USABLE) counts[tests[row]]++;
  return counts;
}

/** The number of distinct values in `rows`. Negative codes are empty cells. */
export function countDistinct(values: ArrayLike<number> | undefined, rows: readonly number[]): number {
  return values === undefined ? 0 : new Set(rows.map((row) => values[row]).filter((code) => code >= 0)).size;
}
