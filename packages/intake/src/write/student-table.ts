import { type Panel, type StudentResults, toNullableGrade } from "@chalkline/estimation/internal";
import type { OutputTable } from "./output-table.ts";

/** A run's results for students, after the `student_id`, `year` and `grade` of their score rows. */
export function buildStudentTable({ scores, ids }: Panel, { rows, columns }: StudentResults): OutputTable {
  return [
    ["student_id", { kind: "factor", codes: rows.map((row) => scores.student[row]), labels: ids.students }],
    ["year", rows.map((row) => scores.year[row])],
    ["grade", new Float64Array(rows).map((row) => toNullableGrade(scores.grade[row]) ?? NaN)],
    ...Object.entries(columns),
  ];
}
