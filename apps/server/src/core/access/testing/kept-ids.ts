import type { TestApp } from "../../../testing/app.ts";
import { District, panel, waitForJob } from "../../../testing/district.ts";

const { scores, ids } = panel;
const roster = panel.roster!;
const math = ids.subjects.indexOf("math");
const teachersByStudentYear = new Map(
  [...roster.student.keys()]
    .filter((link) => roster.subject[link] === math)
    .map((link) => [`${roster.student[link]} ${roster.year[link]}`, ids.teachers[roster.teacher[link]]]),
);
const findTeacher = (row: number) => teachersByStudentYear.get(`${scores.student[row]} ${scores.year[row]}`);

/** A formula study that groups by two kept columns, which repeat the students' and the teachers' ids. */
export async function runKeptIdStudy(app: TestApp): Promise<string> {
  const lines = [...scores.student.keys()]
    .filter((row) => scores.school[row] < 3 && scores.subject[row] === math && findTeacher(row))
    .filter((row) => !Number.isNaN(scores.score[row]))
    .map((row) => {
      const [student, teacher] = [ids.students[scores.student[row]], findTeacher(row)];
      const test = [scores.year[row], scores.grade[row], "math", scores.score[row]];
      return [
        student,
        ...test,
        ids.schools[scores.school[row]],
        teacher,
        student,
        `${teacher}@example.org`,
      ].join();
    });
  const header = "student_id,year,grade,subject,score,school_id,teacher_id,state_id,contact";
  const upload = await app.store.uploads.save("scores.csv", [Buffer.from([header, ...lines].join("\n"))]);
  const { importDataset } = await app.operator.request(
    "mutation ($input: ImportInput!) { importDataset(input: $input) { id } }",
    {
      input: {
        files: [{ role: "SCORES", uploadId: upload.id }],
        options: { extraColumns: ["state_id", "contact"] },
      },
    },
  );
  const { dataset, errorMessage } = await waitForJob(app.operator, importDataset.id, "dataset { id }");
  if (!dataset) throw new Error(errorMessage);
  return new District(app, dataset.id).runStudy("mixed-model", {
    formula: "score ~ 1 + (1 | state_id) + (1 | contact)",
    modesOf: ["state_id", "contact"],
  });
}
