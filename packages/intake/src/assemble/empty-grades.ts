import { CORE_SUBJECTS, NO_GRADE, USABLE } from "@chalkline/estimation/internal";
import { getReasonCode } from "./reasons.ts";
import { canContainEmpty, getNumberAt, getTextAt, type RecordBatch } from "./record-batch.ts";

/**
 * Resolves the empty grades in the batches of one score file. In a subject that has no grade in any row they become
 * `NO_GRADE`, and otherwise their rows are set aside. Math and reading are tested in every grade on different
 * scales, so their empty grades are always set aside.
 */
export function resolveEmptyGrades(batches: RecordBatch[]): RecordBatch[] {
  if (!batches.some(hasEmptyGrade)) return batches;
  const gradedSubjects = new Set<string | null>(CORE_SUBJECTS);
  for (const { line, columns } of batches) {
    const [grades, subjects] = [columns.get("grade"), columns.get("subject")];
    for (let row = 0; row < line.length; row++)
      if (getNumberAt(grades, row) < NO_GRADE) gradedSubjects.add(getTextAt(subjects, row));
  }
  return batches.map((batch) => (hasEmptyGrade(batch) ? fillGrades(batch, gradedSubjects) : batch));
}

function hasEmptyGrade({ columns }: RecordBatch): boolean {
  const grades = columns.get("grade");
  return grades !== undefined && canContainEmpty(grades);
}

function fillGrades(batch: RecordBatch, gradedSubjects: ReadonlySet<string | null>): RecordBatch {
  const { line, columns, setAside } = batch;
  const [grades, subjects] = [columns.get("grade"), columns.get("subject")];
  const incomplete = getReasonCode("incomplete row");
  const values = new Float64Array(line.length);
  for (let row = 0; row < line.length; row++) {
    values[row] = getNumberAt(grades, row);
    if (!Number.isNaN(values[row])) continue;
    if (!gradedSubjects.has(getTextAt(subjects, row))) values[row] = NO_GRADE;
    else if (setAside[row] === USABLE) setAside[row] = incomplete;
  }
  return { ...batch, columns: new Map(columns).set("grade", { values }) };
}
