import { NO_GRADE, toNullableGrade, USABLE } from "../../panel/index.ts";
import type { StudentResults } from "../../results/result.ts";
import type { ProjectionTask } from "./calibration.ts";
import { findNextLevel, listLevels } from "./cut-scores.ts";
import { computeProbability, type ProjectionData, type Projector, projectStudents } from "./projector.ts";
import type { ProjectionSettings } from "./settings.ts";

/** The columns of projections.csv after `student_id`. NaN is an empty cell. */
const PROJECTION_COLUMNS = [
  "projected_score",
  "se",
  "probability",
  "target_grade",
  "cut_score",
  "next_level_score",
  "next_level_probability",
] as const;

export type ProjectionColumn = (typeof PROJECTION_COLUMNS)[number];
export type StudentProjection = Record<ProjectionColumn | "row", number>;

/** One score row for each student of `year`, by grade: the row in the subject, or else their first. */
export function listPresentStudents(
  { panel, subjectCode, scale }: ProjectionData,
  year: number,
): Map<number, number[]> {
  const { scores } = panel;
  const rowByStudent = new Map<number, number>();
  const finishedStudents = new Set<number>();
  for (let row = 0; row < scores.length; row++) {
    if (scores.setAside[row] !== USABLE) continue;
    const student = scores.student[row];
    const isOfSubject = scores.subject[row] === subjectCode;
    // A test with no grade ends the subject's sequence.
    if (scores.grade[row] === NO_GRADE) {
      if (isOfSubject && !Number.isNaN(scale.z[row])) finishedStudents.add(student);
    } else if (scores.year[row] === year && (isOfSubject || !rowByStudent.has(student)))
      rowByStudent.set(student, row);
  }
  const rows = [...rowByStudent.values()].filter((row) => !finishedStudents.has(scores.student[row]));
  return new Map([...Map.groupBy(rows, (row) => scores.grade[row])].sort(([a], [b]) => a - b));
}

/** The projections of the students of `rows` who have a predictor. */
export function buildProjections(
  data: ProjectionData,
  { test, presentGrade, cutScore }: ProjectionTask,
  projector: Projector,
  rows: readonly number[],
  settings: ProjectionSettings,
): StudentProjection[] {
  const { panel, subjectCode, normalScores } = data;
  const { year, grade, subject, score } = panel.scores;
  const projected = projectStudents(data, projector, Int32Array.from(rows), year[rows[0]]);
  const presentTest = normalScores.findTest(year[rows[0]], subjectCode, presentGrade);
  const presentLevels = presentTest ? listLevels(panel, presentTest, settings) : [];
  const targetLevels = listLevels(panel, test, settings);
  const normalCuts = new Map<number, number>();
  const computeChance = (index: number, cut: number): number =>
    computeProbability(
      projected,
      index,
      normalCuts.getOrInsertComputed(cut, () => test.toNormalCut(cut)),
    );
  return rows.flatMap((row, index) => {
    const [mean, sd] = [projected.means[index], projected.sds[index]];
    if (Number.isNaN(mean)) return [];
    const next = findNextLevel(subject[row] === subjectCode ? score[row] : NaN, presentLevels, targetLevels);
    return {
      row,
      projected_score: test.toScore(mean),
      se: (test.toScore(mean + sd) - test.toScore(mean - sd)) / 2,
      probability: computeChance(index, cutScore),
      target_grade: toNullableGrade(grade[test.rows[0]]) ?? NaN,
      cut_score: cutScore,
      next_level_score: next?.score ?? NaN,
      next_level_probability: next ? computeChance(index, next.score) : NaN,
    };
  });
}

export function buildStudentResults(projections: readonly StudentProjection[]): StudentResults {
  const sorted = projections.toSorted((a, b) => a.row - b.row);
  return {
    rows: Int32Array.from(sorted, ({ row }) => row),
    columns: Object.fromEntries(
      PROJECTION_COLUMNS.map((name) => [name, Float64Array.from(sorted, (item) => item[name])]),
    ),
  };
}
