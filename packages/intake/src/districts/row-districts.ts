import { MISSING } from "@chalkline/estimation/internal";
import { getColumn, type Table, type Tables } from "../assemble/table.ts";
import type { FileRole } from "../fields/fields.ts";

export type LocalField = "student_id" | "teacher_id" | "school_id";

/** A table that has some kind of id, with the district of each row where that is known. */
export interface IdColumn {
  readonly role: FileRole;
  readonly table: Table;
  readonly codes: Int32Array;
  readonly districts: Int32Array | undefined;
}

export function getIdColumns(tables: Tables, field: LocalField): IdColumn[] {
  return [...tables]
    .filter(([, table]) => table.columns.has(field))
    .map(([role, table]) => {
      const scores = tables.get("scores");
      const followsStudents =
        role === "roster" && field === "teacher_id" && scores?.columns.has("district_id");
      const districts = followsStudents
        ? inferLinkDistricts(table, scores as Table)
        : table.columns.get("district_id");
      return { role, table, codes: getColumn(table, field), districts: districts as Int32Array | undefined };
    });
}

/** A link that names no district is in the one where its student was tested that year, in its subject if possible. */
function inferLinkDistricts(roster: Table, scores: Table): Int32Array {
  const keys = ["student_id", "year", "subject"];
  const [student, year, subject] = keys.map((field) => getColumn(roster, field));
  const [tested, testYear, testSubject, district] = [...keys, "district_id"].map((field) =>
    getColumn(scores, field),
  );
  const districts = (roster.columns.get("district_id")?.slice() ??
    new Int32Array(roster.length).fill(MISSING)) as Int32Array;
  const isSameYear = (scoreRow: number, row: number): boolean =>
    tested[scoreRow] === student[row] && testYear[scoreRow] === year[row];
  for (let row = 0, scoreRow = 0; row < roster.length; row++) {
    while (
      scoreRow < scores.length &&
      (tested[scoreRow] - student[row] ||
        testYear[scoreRow] - year[row] ||
        testSubject[scoreRow] - subject[row]) < 0
    )
      scoreRow++;
    if (districts[row] !== MISSING) continue;
    if (isSameYear(scoreRow, row)) districts[row] = district[scoreRow];
    else if (isSameYear(scoreRow - 1, row)) districts[row] = district[scoreRow - 1];
  }
  return districts;
}

export const MULTIPLE_DISTRICTS = -2;

/** For each code, its one district, or MULTIPLE_DISTRICTS, or MISSING. */
export function computeDistrictByCode(columns: readonly IdColumn[], codeCount: number): Int32Array {
  const districtByCode = new Int32Array(codeCount).fill(MISSING);
  for (const { codes, districts } of columns) {
    for (let row = 0; districts !== undefined && row < codes.length; row++) {
      const code = codes[row];
      if (code === MISSING || districts[row] === MISSING || districts[row] === districtByCode[code]) continue;
      districtByCode[code] = districtByCode[code] === MISSING ? districts[row] : MULTIPLE_DISTRICTS;
    }
  }
  return districtByCode;
}
