import { USABLE, type ScoreTable } from "../panel/index.ts";

export interface Test {
  readonly year: number;
  readonly grade: number;
  readonly subject: number;
}

/** Scores standardised within each test: one year, grade and subject. */
export class Scale {
  /** By score row. NaN where the row is set aside, has no score, or its test has no spread. */
  readonly z: Float64Array;
  readonly firstYear: number;
  readonly lastYear: number;
  /** Exclusive upper bound of `getTestIndex`. Some indexes have no scores. */
  readonly tests: number;
  private readonly scores: ScoreTable;
  private readonly subjects: number;
  private readonly firstGrade: number;
  private readonly grades: number;
  private readonly counts: Float64Array;
  private readonly means: Float64Array;
  private readonly spreads: Float64Array;

  constructor(scores: ScoreTable, subjects: number) {
    const { firstYear, lastYear, firstGrade, lastGrade } = findExtent(scores);
    this.scores = scores;
    this.subjects = subjects;
    this.firstYear = firstYear;
    this.lastYear = lastYear;
    this.firstGrade = firstGrade;
    this.grades = Math.max(0, lastGrade - firstGrade + 1);
    this.tests = Math.max(0, lastYear - firstYear + 1) * this.grades * subjects;
    this.counts = new Float64Array(this.tests);
    this.means = new Float64Array(this.tests);
    this.spreads = new Float64Array(this.tests);
    this.z = new Float64Array(scores.length);
    this.computeMoments();
    this.standardise();
  }

  /** Tests are numbered by year, then grade, then subject. The row must have a usable score. */
  getTestIndex(row: number): number {
    const { year, grade, subject } = this.scores;
    const cell = (year[row] - this.firstYear) * this.grades + grade[row] - this.firstGrade;
    return cell * this.subjects + subject[row];
  }

  /** The standard deviation of the row's test, in scale-score points. */
  getTestSd(row: number): number {
    return this.spreads[this.getTestIndex(row)];
  }

  /** The score on the row's test that a standardised value stands for. */
  toScore(row: number, z: number): number {
    return this.means[this.getTestIndex(row)] + z * this.getTestSd(row);
  }

  wasTested(year: number, subject: number): boolean {
    const first = (year - this.firstYear) * this.grades;
    for (let grade = 0; grade < this.grades; grade++)
      if (this.counts[(first + grade) * this.subjects + subject] > 0) return true;
    return false;
  }

  /** Tests on which everyone has the same score, or which one student took. */
  listConstantTests(): Test[] {
    const { counts, spreads, subjects, grades } = this;
    return [...counts.keys()]
      .filter((test) => counts[test] > 0 && Number.isNaN(spreads[test]))
      .map((test) => ({
        year: this.firstYear + Math.floor(test / subjects / grades),
        grade: this.firstGrade + (Math.floor(test / subjects) % grades),
        subject: test % subjects,
      }));
  }

  /** Sums are taken about each test's first score, which avoids cancellation and gives a constant test a variance of exactly 0. */
  private computeMoments(): void {
    const { counts, means, spreads, tests } = this;
    const origins = new Float64Array(tests);
    this.sumDeviations(origins);
    counts.forEach((count, test) => {
      const squares = spreads[test] - means[test] ** 2 / count;
      spreads[test] = squares > 0 ? Math.sqrt(squares / (count - 1)) : NaN;
      means[test] = origins[test] + means[test] / count;
    });
  }

  private sumDeviations(origins: Float64Array): void {
    const { counts, means: sums, spreads: squares, subjects, grades, firstYear, firstGrade } = this;
    const { year, grade, subject, score, setAside } = this.scores;
    for (let row = 0; row < score.length; row++) {
      if (setAside[row] !== USABLE || Number.isNaN(score[row])) continue;
      const test = ((year[row] - firstYear) * grades + grade[row] - firstGrade) * subjects + subject[row];
      if (counts[test]++ === 0) origins[test] = score[row];
      const deviation = score[row] - origins[test];
      sums[test] += deviation;
      squares[test] += deviation * deviation;
    }
  }

  private standardise(): void {
    const { z, means, spreads, subjects, grades, firstYear, firstGrade } = this;
    const { year, grade, subject, score, setAside } = this.scores;
    for (let row = 0; row < score.length; row++) {
      const test = ((year[row] - firstYear) * grades + grade[row] - firstGrade) * subjects + subject[row];
      // As one expression, V8 would put every result on the heap.
      if (setAside[row] === USABLE && !Number.isNaN(score[row]))
        z[row] = (score[row] - means[test]) / spreads[test];
      else z[row] = NaN;
    }
  }
}

function isScored(scores: ScoreTable, row: number): boolean {
  return scores.setAside[row] === USABLE && !Number.isNaN(scores.score[row]);
}

function findExtent(
  scores: ScoreTable,
): Record<"firstYear" | "lastYear" | "firstGrade" | "lastGrade", number> {
  const { year, grade } = scores;
  let firstYear = 32767;
  let lastYear = -32768;
  let firstGrade = 127;
  let lastGrade = -128;
  for (let row = 0; row < year.length; row++) {
    const inside =
      year[row] >= firstYear && year[row] <= lastYear && grade[row] >= firstGrade && grade[row] <= lastGrade;
    if (inside || !isScored(scores, row)) continue;
    firstYear = Math.min(firstYear, year[row]);
    lastYear = Math.max(lastYear, year[row]);
    firstGrade = Math.min(firstGrade, grade[row]);
    lastGrade = Math.max(lastGrade, grade[row]);
  }
  return { firstYear, lastYear, firstGrade, lastGrade };
}
