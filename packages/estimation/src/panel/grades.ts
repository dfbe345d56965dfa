/**
 * The panel's grade for a test that has none, such as an end-of-course test, which is one test a year.
 * It sorts after every grade, and no grade is a few years below it. Results hold null in its place.
 */
export const NO_GRADE = 99;

/** Converts a panel's grade to a result's: null for `NO_GRADE`. */
export function toNullableGrade(grade: number): number | null {
  return grade === NO_GRADE ? null : grade;
}

/** A test's name in notes and lineage: "math, grade 5, 2024", or "algebra, 2024" if `grade` is null. */
export function formatTestLabel(subject: string, grade: number | null, year: number): string {
  return grade === null ? `${subject}, ${year}` : `${subject}, grade ${grade}, ${year}`;
}

/** The subjects that are tested in every grade. */
export const CORE_SUBJECTS: readonly string[] = ["math", "reading"];
