import {
  type Panel,
  listLinks,
  type ProjectionColumn,
  type StudentResults,
  toFiniteOrNull,
  toNullableGrade,
  UNIT_KIND_DEFINITIONS,
  type UnitKind,
  USABLE,
} from "@chalkline/estimation/internal";
import { computePseudonym } from "../../core/access/pseudonyms.ts";

export interface UnitSelector {
  readonly unitKind: UnitKind;
  readonly unitKey: string;
  readonly pseudonymKey: Uint8Array;
  /** Null for students of every school. */
  readonly schoolIds: readonly string[] | null;
}

export interface HistoryScore {
  readonly subject: string;
  readonly year: number;
  readonly grade: number | null;
  readonly score: number;
}

export interface ProjectedStudent {
  readonly studentId: string;
  readonly grade: number;
  readonly targetGrade: number | null;
  readonly projectedScore: number;
  readonly se: number;
  readonly cutScore: number;
  readonly probability: number;
  readonly nextLevelScore: number | null;
  readonly nextLevelProbability: number | null;
  readonly history: readonly HistoryScore[];
}

export interface UnitProjections {
  /** As in the input files. */
  readonly unitId: string;
  /** The subjects of the score rows that link the students to the unit. */
  readonly subjects: string[];
  readonly students: readonly ProjectedStudent[];
}

/** The projections of the unit's students in the latest year. Null if it has none in `schoolIds`. */
export function selectProjections(
  panel: Panel,
  { rows, columns }: StudentResults,
  { unitKind, unitKey, pseudonymKey, schoolIds }: UnitSelector,
): UnitProjections | null {
  const { scores, ids } = panel;
  const { getIds } = UNIT_KIND_DEFINITIONS[unitKind];
  const unit = getIds(panel).findIndex((id) => computePseudonym(pseudonymKey, unitKind, id) === unitKey);
  if (unit < 0) return null;
  const links = listLinks(panel, unitKind, rows);
  const unitRows = new Set(links.row.filter((_, link) => links.unit[link] === unit));
  const indexes = [...rows.keys()].filter(
    (index) =>
      unitRows.has(rows[index]) && (schoolIds?.includes(ids.schools[scores.school[rows[index]]]) ?? true),
  );
  if (indexes.length === 0) return null;
  const students = indexes.map((index): ProjectedStudent => {
    const getValue = (name: ProjectionColumn): number => columns[name][index];
    return {
      studentId: ids.students[scores.student[rows[index]]],
      grade: scores.grade[rows[index]],
      targetGrade: toFiniteOrNull(getValue("target_grade")),
      projectedScore: getValue("projected_score"),
      se: getValue("se"),
      cutScore: getValue("cut_score"),
      probability: getValue("probability"),
      nextLevelScore: toFiniteOrNull(getValue("next_level_score")),
      nextLevelProbability: toFiniteOrNull(getValue("next_level_probability")),
      history: listHistory(panel, rows[index]),
    };
  });
  const subjects = [...new Set(indexes.map((index) => ids.subjects[scores.subject[rows[index]]]))];
  return { unitId: getIds(panel)[unit], subjects, students };
}

/** Every valid score of the student of `studentRow`, oldest first. */
function listHistory({ scores, ids }: Panel, studentRow: number): HistoryScore[] {
  const { student, subject, year, grade, score, setAside } = scores;
  const history: HistoryScore[] = [];
  let row = studentRow;
  while (student[row - 1] === student[studentRow]) row--;
  for (; student[row] === student[studentRow]; row++)
    if (setAside[row] === USABLE && !Number.isNaN(score[row]))
      history.push({
        subject: ids.subjects[subject[row]],
        year: year[row],
        grade: toNullableGrade(grade[row]),
        score: score[row],
      });
  return history;
}
