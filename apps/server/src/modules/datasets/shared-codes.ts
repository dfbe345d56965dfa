import { ChalklineError, type Panel, toNullableGrade } from "@chalkline/estimation/internal";
import type { Unit } from "../../platform/database/prisma.ts";
import type { ColumnFiles } from "../../platform/files/column-files.ts";
import { loadPanel, type PanelFileAddress } from "./panel-file.ts";

const MAX_LISTED_CODES = 5;
/** Two datasets describe the same unit if they share this much of the smaller one's students. */
const MIN_SHARED_STUDENTS = 0.1;

/** What the store holds already. A user's school or teacher id grants access in every dataset. */
export interface StoredCodes {
  readonly units: readonly Unit[];
  /** The latest version with student rows of each other dataset. */
  readonly datasets: readonly PanelFileAddress[];
}

const simplifyName = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Each school's students, as id and cohort, since two districts may both number their students from 1. */
function groupStudentsBySchool({ scores, ids }: Panel): Map<string, Set<string>> {
  const { student, school, year, grade } = scores;
  const groups = new Map(ids.schools.map((id) => [id, new Set<string>()]));
  for (let row = 0; row < scores.length; row++) {
    if (student[row] === student[row - 1] && school[row] === school[row - 1]) continue;
    const cohort = toNullableGrade(grade[row]) === null ? "" : year[row] - grade[row];
    groups.get(ids.schools[school[row]])?.add(`${cohort} ${ids.students[student[row]]}`);
  }
  return groups;
}

function hasOverlap(one: ReadonlySet<string>, other: ReadonlySet<string>): boolean {
  return one.intersection(other).size >= MIN_SHARED_STUDENTS * Math.min(one.size, other.size);
}

/** The units that some stored dataset has with other students, and none has with the same ones. */
async function findUnitsWithOtherStudents(
  panel: Panel,
  units: readonly Unit[],
  datasets: StoredCodes["datasets"],
  columns: ColumnFiles,
): Promise<Unit[]> {
  const schools = groupStudentsBySchool(panel);
  const isConfirmed = new Map<Unit, boolean>();
  for (const dataset of datasets) {
    if (units.every((unit) => isConfirmed.get(unit))) break;
    const other = await loadPanel(columns, dataset);
    const [otherSchools, otherTeachers] = [groupStudentsBySchool(other), new Set(other.ids.teachers)];
    // A teacher's students change each year, so a teacher is judged by the whole dataset's.
    const sharesStudents = hasOverlap(new Set(panel.ids.students), new Set(other.ids.students));
    for (const unit of units.filter((unit) => !isConfirmed.get(unit))) {
      const [students, otherStudents] = [schools.get(unit.unitId), otherSchools.get(unit.unitId)];
      if (unit.kind === "teacher" && otherTeachers.has(unit.unitId)) isConfirmed.set(unit, sharesStudents);
      if (unit.kind === "school" && students && otherStudents)
        isConfirmed.set(unit, hasOverlap(students, otherStudents));
    }
  }
  return units.filter((unit) => isConfirmed.get(unit) === false);
}

/** Throws if one of `newUnits` has a stored unit's code, and neither a district, its name nor its students confirm it. */
export async function rejectUnconfirmedCodes(
  panel: Panel,
  newUnits: readonly Unit[],
  stored: StoredCodes,
  columns: ColumnFiles,
): Promise<void> {
  const storedUnits = new Map(stored.units.map((unit) => [unit.key, unit]));
  // Where both have a district, `rejectConflictingUnitCodes` compares those.
  const shared = newUnits.filter(({ key, districtId }) => {
    const known = storedUnits.get(key);
    return known !== undefined && (known.districtId === null || districtId === null);
  });
  if (shared.length === 0) return;
  const renamed = shared.filter(({ key, name }) => {
    const knownName = storedUnits.get(key)?.name ?? null;
    return name !== null && knownName !== null && simplifyName(name) !== simplifyName(knownName);
  });
  const conflicts =
    renamed.length > 0 ? renamed : await findUnitsWithOtherStudents(panel, shared, stored.datasets, columns);
  if (conflicts.length === 0) return;
  const examples = conflicts.slice(-MAX_LISTED_CODES).map(({ kind, unitId }) => `${kind} ${unitId}`);
  throw new ChalklineError(
    "INVALID_INPUT",
    `Another dataset has ${conflicts.length} of these codes with other ${renamed.length > 0 ? "names" : "students"}, ` +
      `such as ${examples.join(", ")}. Their principals and teachers would see both datasets' students. ` +
      "Are ids statewide or local? If a code means the same school or teacher in both, say statewide (--ids statewide). " +
      "If these are another district's, add a district_id column and say local (--ids local).",
  );
}
