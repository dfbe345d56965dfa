import { ChalklineError, USABLE } from "@chalkline/estimation/internal";
import type { BatchesByRole } from "../assemble/merge.ts";
import { getNumberAt, getTextAt, type RecordBatch } from "../assemble/record-batch.ts";
import {
  normaliseSubjectLabel,
  findCoreSubject,
  normaliseSubject,
  resolveSubject,
} from "../cells/subjects.ts";
import { formatCountOf } from "../diagnostics/file-error.ts";
import { isStoredBatch, listLabels, mapLabels, type ReconcileContext, updateBatches } from "./context.ts";

/** Two labels are two tests once this many of the rarer one's students have a different score under the other. */
const MIN_OVERLAP = { share: 0.2, students: 3 };

/** The option `subjectNames`, by label. */
export function parseSubjectNames(subjectNames: readonly string[]): Map<string, string> {
  return new Map(
    subjectNames.map((entry) => {
      const [label, subject] = entry.split("=").map(normaliseSubjectLabel);
      return [label, subject === label ? label : normaliseSubject(subject)];
    }),
  );
}

/** Replaces each subject label with its subject. Labels that are different tests stay different subjects. */
export function resolveSubjects(batches: BatchesByRole, context: ReconcileContext): void {
  const declared = parseSubjectNames(context.options.subjectNames);
  const stored = [...batches.values()].flat().filter((batch) => isStoredBatch(batch, context));
  const added = (["scores", "ratings"] as const).map((role) =>
    (batches.get(role) ?? []).filter((batch) => !stored.includes(batch)),
  );
  const literal = new Set(stored.flatMap((batch) => listLabels(batch, "subject")));
  for (const roleBatches of added) {
    const labels = [...new Set(roleBatches.flatMap((batch) => listLabels(batch, "subject")))]
      .filter((label) => !declared.has(label))
      .sort();
    for (const label of labels) if (isNumberedCourse(roleBatches, label)) literal.add(label);
    const spellings = labels.filter((label) => normaliseSubject(label) === label || !literal.has(label));
    for (const [subject, group] of Map.groupBy(spellings, (label) => normaliseSubject(label))) {
      if (group.length === 1) continue;
      for (const label of findSeparateTests(roleBatches, group)) {
        literal.add(label);
        context.log.warn(
          `"${label}" is kept apart from ${subject}, as the same students have scores under both. To read it as ${subject}, give --subject-name "${label}=${subject}".`,
        );
      }
    }
  }
  const subjects = [...literal];
  updateBatches(batches, (batch) =>
    mapLabels(batch, "subject", (label) => declared.get(label) ?? resolveSubject(label, subjects)),
  );
}

function forEachRow(
  batches: readonly RecordBatch[],
  label: string,
  visit: (columns: RecordBatch["columns"], row: number) => void,
): void {
  for (const { columns, setAside } of batches) {
    const subject = columns.get("subject");
    for (let row = 0; row < setAside.length; row++)
      if (setAside[row] === USABLE && getTextAt(subject, row) === label) visit(columns, row);
  }
}

/** `Math 1` is a course, and not the first grade's test, if most who take it are several grades further. */
function isNumberedCourse(batches: readonly RecordBatch[], label: string): boolean {
  const grade = findCoreSubject(label)?.grade;
  if (grade === undefined) return false;
  let balance = 0;
  forEachRow(batches, label, (columns, row) => {
    balance += getNumberAt(columns.get("grade"), row) > grade + 2 ? 1 : -1;
  });
  return balance > 0;
}

/** Of several spellings of one subject, those whose students also have a score under a better spelling. */
function findSeparateTests(batches: readonly RecordBatch[], labels: readonly string[]): string[] {
  const getRank = (label: string): number => findCoreSubject(label)?.rank ?? 0;
  const merged: { label: string; scores: Map<string, number> }[] = [];
  const separate: string[] = [];
  for (const label of labels.toSorted((a, b) => getRank(a) - getRank(b))) {
    const scores = collectScores(batches, label);
    const conflict = merged
      .map((other) => ({ ...other, students: countDifferentScores(scores, other.scores) }))
      .find(
        ({ students, scores: others }) =>
          students >= Math.max(MIN_OVERLAP.students, MIN_OVERLAP.share * Math.min(scores.size, others.size)),
      );
    if (conflict === undefined) merged.push({ label, scores });
    else if (getRank(conflict.label) < getRank(label)) separate.push(label);
    else {
      throw new ChalklineError(
        "INVALID_INPUT",
        `The subjects "${conflict.label}" and "${label}" both mean ${normaliseSubject(label)}, but differ in ${formatCountOf(conflict.students, "pair")} of scores of one student and year. ` +
          `Give one of them another name (--subject-name "${label}=other").`,
      );
    }
  }
  return separate;
}

/** Each student's, or rated unit's, highest value in each year. */
function collectScores(batches: readonly RecordBatch[], label: string): Map<string, number> {
  const scores = new Map<string, number>();
  forEachRow(batches, label, (columns, row) => {
    const score = getNumberAt(columns.get("score") ?? columns.get("estimate"), row);
    const id = getTextAt(columns.get("student_id") ?? columns.get("unit_id"), row);
    const grade = getNumberAt(columns.get("grade"), row);
    const key = `${getNumberAt(columns.get("year"), row)} ${grade} ${id}`;
    if (!Number.isNaN(score)) scores.set(key, Math.max(score, scores.get(key) ?? score));
  });
  return scores;
}

function countDifferentScores(a: ReadonlyMap<string, number>, b: ReadonlyMap<string, number>): number {
  const [smaller, larger] = a.size < b.size ? [a, b] : [b, a];
  let count = 0;
  for (const [key, score] of smaller) if ((larger.get(key) ?? score) !== score) count++;
  return count;
}
