import { MISSING, NO_GRADE, type Panel, USABLE } from "../../panel/index.ts";

/** A cohort spans its first grade and this many more. */
const GRADES_AFTER_FIRST = 2;
/** A band is listed if at least this share of the schools end with its last grade. */
const MIN_SCHOOL_SHARE = 0.05;

/** The first grades of the bands that end with schools' highest tested grade in `subject`, ascending. */
export function listFirstGrades({ ids, scores }: Panel, subject: string): number[] {
  const subjectCode = ids.subjects.indexOf(subject);
  const highestGrades = new Int8Array(ids.schools.length).fill(MISSING);
  const isTested = new Uint8Array(NO_GRADE);
  for (let row = 0; row < scores.length; row++) {
    const grade = scores.grade[row];
    if (scores.subject[row] !== subjectCode || scores.setAside[row] !== USABLE) continue;
    if (grade < 0 || grade === NO_GRADE) continue;
    isTested[grade] = 1;
    if (grade > highestGrades[scores.school[row]]) highestGrades[scores.school[row]] = grade;
  }
  const schoolGrades = [...highestGrades].filter((grade) => grade !== MISSING);
  return [...Map.groupBy(schoolGrades, (grade) => grade - GRADES_AFTER_FIRST)]
    .filter(([first, { length }]) => isTested[first] && length >= MIN_SCHOOL_SHARE * schoolGrades.length)
    .map(([first]) => first)
    .sort((a, b) => a - b);
}

export function describeGradeBand(firstGrade: number): string {
  return `grades ${firstGrade > 0 ? firstGrade : firstGrade === 0 ? "K" : "pre-K"}–${firstGrade + GRADES_AFTER_FIRST}`;
}
