import {
  MISSING,
  type Panel,
  toNullableGrade,
  UNIT_KIND_DEFINITIONS,
  type UnitKind,
} from "@chalkline/estimation/internal";
import type { StudentGroup } from "@chalkline/ledger/internal";

/** Where a student was in one year and subject: all that is needed to tell which groups they belong to. */
export interface Placement {
  readonly year: number;
  readonly subject: string;
  readonly grade: number | null;
  /** The ids of the student's units of each kind. */
  readonly unitIds: Readonly<Record<UnitKind, readonly string[]>>;
}

interface StudentRows {
  readonly student: Int32Array;
  readonly year: Int16Array;
  readonly subject: Uint8Array;
}

function findStudentRows(table: StudentRows | undefined, student: number): number[] {
  const rows: number[] = [];
  for (let row = table?.student.indexOf(student) ?? -1; table?.student[row] === student; row++)
    rows.push(row);
  return rows;
}

export function findPlacements(panel: Panel, student: number): Placement[] {
  const { ids, scores, roster } = panel;
  const listScoreUnitIds = (kind: UnitKind, row: number): string[] => {
    const { getIds, getScoreUnits } = UNIT_KIND_DEFINITIONS[kind];
    const code = getScoreUnits(scores)?.[row] ?? MISSING;
    return code === MISSING ? [] : [getIds(panel)[code]];
  };
  const links = findStudentRows(roster, student).flatMap((row) =>
    roster ? [{ year: roster.year[row], subject: roster.subject[row], teacher: roster.teacher[row] }] : [],
  );
  const tests = findStudentRows(scores, student).map((row): Placement => {
    const [year, subject] = [scores.year[row], scores.subject[row]];
    const linked = links.filter((link) => link.year === year && link.subject === subject);
    const teachers = [scores.teacher?.[row] ?? MISSING, ...linked.map(({ teacher }) => teacher)];
    return {
      year,
      subject: ids.subjects[subject],
      grade: toNullableGrade(scores.grade[row]),
      unitIds: {
        teacher: teachers.filter((teacher) => teacher !== MISSING).map((teacher) => ids.teachers[teacher]),
        school: listScoreUnitIds("school", row),
        district: listScoreUnitIds("district", row),
      },
    };
  });
  // A student on a roster who sat no test is still listed, as left out.
  const untested = links
    .map(({ year, subject, teacher }): Placement => ({
      year,
      subject: ids.subjects[subject],
      grade: null,
      unitIds: { teacher: teacher === MISSING ? [] : [ids.teachers[teacher]], school: [], district: [] },
    }))
    .filter((link) => !tests.some(({ year, subject }) => year === link.year && subject === link.subject));
  return [...tests, ...untested];
}

export function isInGroup({ year, subject, grade, unitIds }: Placement, group: StudentGroup): boolean {
  return (
    unitIds[group.unitKind].includes(group.unitId) &&
    group.years.includes(year) &&
    group.subjects.includes(subject) &&
    (group.grade === null || grade === null || group.grade === grade) &&
    (group.schoolIds === null || group.schoolIds.some((id) => unitIds.school.includes(id)))
  );
}
