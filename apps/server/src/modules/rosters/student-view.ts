import type { Context } from "../../core/access/context.ts";
import { readEncryptedJson } from "../../platform/files/encrypted-json.ts";
import type { NamesFile } from "./files.ts";
import {
  classifyRecord,
  findApproval,
  type Link,
  loadRecords,
  type SchoolRow,
  sumShares,
} from "./school-roster.ts";
import type { RosterStudent } from "./types.ts";

/** The school's records in the viewer's scope, with the read logged. Empty once the dataset's key is destroyed. */
export async function listVisibleStudents(
  { store, scope, reads }: Context,
  school: SchoolRow,
): Promise<RosterStudent[]> {
  const { schoolId, teacherIds, window, events } = school;
  if (!(await store.columns.hasKey(window.keyId))) return [];
  const coversSchool = scope.rowPolicy.coversSchool(schoolId);
  const namesFile = events.findLast(({ step }) => step === "named")?.file;
  const names = new Map(
    namesFile ? (await readEncryptedJson<NamesFile>(store.columns, window.keyId, namesFile)).names : [],
  );
  const isApproved = findApproval(school) !== null;
  // Otherwise a teacher could learn any student's name by adding that student.
  const isConfirmed = ({ importedShare, share, lastEdit }: Link): boolean =>
    importedShare > 0 || (share > 0 && (isApproved || lastEdit?.step === "resolved"));

  const students: RosterStudent[] = [];
  for (const record of (await loadRecords(store.columns, school)).values()) {
    const links = record.links.filter(
      ({ teacherId, share, importedShare }) => teacherIds.includes(teacherId) && share + importedShare > 0,
    );
    if (!coversSchool && links.length === 0) continue;
    students.push({
      ...record,
      name: coversSchool || links.some(isConfirmed) ? (names.get(record.studentId) ?? null) : null,
      totalShare: sumShares(record),
      status: classifyRecord(record),
      links: links.map(({ lastEdit, ...link }) => ({ ...link, changedBy: lastEdit?.author ?? null })),
    });
  }
  // The dataset does not place an added student with the teacher, so that read is logged against the school.
  const isTeacherGroup = !coversSchool && students.every(({ links }) => links[0].importedShare > 0);
  reads.recordStudents({
    datasetId: window.datasetId,
    unitKind: isTeacherGroup ? "teacher" : "school",
    unitId: isTeacherGroup ? teacherIds[0] : schoolId,
    subjects: [...new Set(students.map(({ subject }) => subject))],
    years: [window.year],
    grade: null,
    schoolIds: [schoolId],
  });
  return students;
}
