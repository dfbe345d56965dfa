import { USABLE } from "@chalkline/estimation/internal";
import { getNumberAt, getTextAt, type RecordBatch } from "../assemble/record-batch.ts";
import { DAY_MILLISECONDS } from "../cells/dates.ts";

const MARCH = 2;

/**
 * Returns a lookup of the day on which a student was tested: the first test from March on, or else the last before.
 * A student with no date gets the median of the year and subject. Infinity if no score has a date.
 */
export function createTestDayLookup(
  batches: readonly RecordBatch[],
): (studentId: string, year: number, subject: string) => number {
  const daysByTest = new Map<string, Map<string, number>>();
  const daysByDate = new Map<string, number>();
  for (const { columns, setAside } of batches.filter((batch) => batch.columns.has("test_date"))) {
    const [dates, students, years, subjects] = ["test_date", "student_id", "year", "subject"].map((field) =>
      columns.get(field),
    );
    for (let row = 0; row < setAside.length; row++) {
      const date = getTextAt(dates, row);
      if (date === null || setAside[row] !== USABLE) continue;
      const [student, year] = [getTextAt(students, row) ?? "", getNumberAt(years, row)];
      const day = daysByDate.getOrInsertComputed(date, () => Date.parse(date) / DAY_MILLISECONDS);
      const days = daysByTest.getOrInsertComputed(
        `${year} ${getTextAt(subjects, row)}`,
        () => new Map<string, number>(),
      );
      const other = days.get(student) ?? day;
      const areBothInSpring = Math.min(day, other) >= Date.UTC(year, MARCH) / DAY_MILLISECONDS;
      days.set(student, areBothInSpring ? Math.min(day, other) : Math.max(day, other));
    }
  }
  const medians = new Map(
    [...daysByTest].map(([test, days]) => [test, Float64Array.from(days.values()).sort()[days.size >> 1]]),
  );
  return (studentId, year, subject) =>
    daysByTest.get(`${year} ${subject}`)?.get(studentId) ?? medians.get(`${year} ${subject}`) ?? Infinity;
}
