import { isPriorTermSubject, MISSING, type Panel, USABLE } from "@chalkline/estimation/internal";
import type { ImportedRecord } from "./files.ts";

/** The records of each school in `year`: one for each usable score row, with its links to teachers. */
export function groupRecordsBySchool(
  { scores, roster, ids }: Panel,
  year: number,
): Map<string, ImportedRecord[]> {
  const recordsBySchool = new Map<string, ImportedRecord[]>();
  const recordsByKey = new Map<number, ImportedRecord>();
  const linkTable = roster ?? scores;
  const computeKey = (table: typeof linkTable, row: number): number =>
    table.student[row] * ids.subjects.length + table.subject[row];
  for (let row = 0; row < scores.length; row++) {
    if (scores.year[row] !== year || scores.setAside[row] !== USABLE) continue;
    const subject = ids.subjects[scores.subject[row]];
    if (isPriorTermSubject(subject)) continue;
    const record = {
      studentId: ids.students[scores.student[row]],
      subject,
      grade: scores.grade[row],
      links: [],
    };
    recordsByKey.set(computeKey(scores, row), record);
    recordsBySchool.getOrInsertComputed(ids.schools[scores.school[row]], () => []).push(record);
  }
  for (let row = 0; row < linkTable.length; row++) {
    const teacher = linkTable.teacher?.[row] ?? MISSING;
    if (linkTable.year[row] !== year || linkTable.setAside[row] !== USABLE || teacher === MISSING) continue;
    recordsByKey.get(computeKey(linkTable, row))?.links.push({
      teacherId: ids.teachers[teacher],
      classId: ids.classes[linkTable.class?.[row] ?? MISSING] ?? null,
      share: roster?.share[row] ?? 1,
    });
  }
  return recordsBySchool;
}
