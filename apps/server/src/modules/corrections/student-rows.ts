import {
  MISSING,
  type Panel,
  UNIT_KIND_DEFINITIONS,
  type UnitKind,
  USABLE,
} from "@chalkline/estimation/internal";

type StudentTable = Pick<Panel["scores"], "length" | "student" | "year" | "subject" | "setAside">;

export interface StudentRow {
  readonly row: number;
  readonly year: number;
  readonly subject: string;
}

export interface StudentLink extends StudentRow {
  readonly unitId: string;
  readonly share: number;
}

/** One student's rows of `table`, in order of year. Those that are set aside are listed if `includeSetAside`. */
export function listStudentRows(
  { ids }: Panel,
  table: StudentTable,
  studentId: string,
  includeSetAside = false,
): StudentRow[] {
  const student = ids.students.indexOf(studentId);
  const rows: StudentRow[] = [];
  if (student < 0) return rows;
  for (let row = table.student.indexOf(student); table.student[row] === student; row++) {
    if (includeSetAside || table.setAside[row] === USABLE)
      rows.push({ row, year: table.year[row], subject: ids.subjects[table.subject[row]] });
  }
  return rows;
}

/** The units of `kind` that a student is linked to, in every year and subject. */
export function listStudentLinks(panel: Panel, kind: UnitKind, studentId: string): StudentLink[] {
  const { linkSource, getIds, getScoreUnits } = UNIT_KIND_DEFINITIONS[kind];
  const roster = linkSource === "roster" ? panel.roster : undefined;
  const units = roster?.teacher ?? getScoreUnits(panel.scores);
  return listStudentRows(panel, roster ?? panel.scores, studentId).flatMap((link) => {
    const unit = units?.[link.row] ?? MISSING;
    return unit === MISSING
      ? []
      : { ...link, unitId: getIds(panel)[unit], share: roster?.share[link.row] ?? 1 };
  });
}
