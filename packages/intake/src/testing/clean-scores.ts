import { simulateDistrict } from "@chalkline/estimation/internal";
import { type Row, readUsableRows } from "./table-files.ts";

const { panel } = simulateDistrict({
  schools: 3,
  years: 3,
  lastYear: 2023,
  firstGrade: 0,
  grades: 4,
  coTeaching: 0,
});

/** A small simulated district, grades K to 3, with decimal scores and a few empty ones. */
export const CLEAN_SCORES: Row[] = readUsableRows(panel).map((row, i) => ({
  student_id: row.student_id,
  year: row.year,
  grade: row.grade,
  subject: row.subject,
  score: i % 97 === 50 || row.score === "" ? "" : `${Math.round(Number(row.score))}.5`,
  school_id: row.school_id,
  teacher_id: row.teacher_id,
  teacher_name: `Enseignant simulé ${row.teacher_id}`,
  gender: row.gender,
  frl: row.frl,
  iep: row.iep,
}));
