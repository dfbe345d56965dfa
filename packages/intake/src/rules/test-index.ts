import { encodeTestKey } from "./score-summary.ts";

interface TestColumns {
  readonly year: ArrayLike<number>;
  readonly subject: ArrayLike<number>;
  readonly grade: ArrayLike<number>;
}

export interface TestIndex {
  /** Each row's test. Tests are numbered in the order of their first rows. */
  readonly tests: Int32Array;
  readonly firstRows: readonly number[];
  readonly rowCounts: readonly number[];
}

const FIRST_YEAR = 1899;
const KEYS_PER_YEAR = encodeTestKey(1, 0, -1);

/** Numbers each year, subject and grade, through arrays: a Map lookup for each row takes several times as long. */
export function indexTests({ year, subject, grade }: TestColumns): TestIndex {
  const tests = new Int32Array(year.length);
  const firstRows: number[] = [];
  const rowCounts: number[] = [];
  // Each holds its tests' numbers + 1.
  const numbersByYear: (Int32Array | undefined)[] = [];
  for (let row = 0; row < tests.length; row++) {
    const numbers = (numbersByYear[year[row] - FIRST_YEAR] ??= new Int32Array(KEYS_PER_YEAR));
    const key = encodeTestKey(0, subject[row], grade[row]);
    if (numbers[key] === 0) {
      numbers[key] = firstRows.push(row);
      rowCounts.push(0);
    }
    rowCounts[(tests[row] = numbers[key] - 1)]++;
  }
  return { tests, firstRows, rowCounts };
}
