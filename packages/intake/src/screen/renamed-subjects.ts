import { ChalklineError, CORE_SUBJECTS, isPriorTermSubject } from "@chalkline/estimation/internal";
import { getColumn, getLabels } from "../assemble/table.ts";
import type { ReadOptions } from "../options/read-options.ts";
import { parseSubjectNames } from "../reconcile/subjects.ts";
import type { IndexedScores } from "./score-table.ts";

/** Subjects that follow math or reading, or stand beside them, without being another name for either. */
const OTHER_SUBJECT =
  /algebra|geometry|calculus|science|biology|chemistry|physics|social|history|civics|writing|\b(?:[1-4]|i+)$/;

/** Throws if one subject stands in a test's place in just the years that another lacks. */
export function rejectRenamedSubjects(
  { table, firstRows }: IndexedScores,
  { subjectNames }: ReadOptions,
): void {
  const [year, subject, grade] = ["year", "subject", "grade"].map((field) => getColumn(table, field));
  const declared = parseSubjectNames(subjectNames);
  const subjects = [...Map.groupBy(firstRows, (row) => getLabels(table, "subject")[subject[row]])]
    .filter(([name]) => !isPriorTermSubject(name) && !declared.has(name))
    .map(([name, rows]) => ({
      name,
      isKnown: CORE_SUBJECTS.includes(name) || OTHER_SUBJECT.test(name),
      years: new Set(rows.map((row) => year[row])),
      grades: new Set(rows.map((row) => grade[row])),
    }))
    .sort((a, b) => Number(b.isKnown) - Number(a.isKnown) || (a.name < b.name ? -1 : 1));
  for (const [i, first] of subjects.entries()) {
    for (const second of subjects.slice(i + 1)) {
      const isAdjacent = (values: Set<number>, others: Set<number>): boolean =>
        [...values].some((value) => others.has(value - 1) || others.has(value + 1));
      const sharesGrades =
        !first.grades.isDisjointFrom(second.grades) || isAdjacent(first.grades, second.grades);
      if (
        second.isKnown ||
        !sharesGrades ||
        !first.years.isDisjointFrom(second.years) ||
        !isAdjacent(first.years, second.years)
      )
        continue;
      const [firstYears, secondYears] = [first, second].map(({ years }) => [...years].sort().join(", "));
      throw new ChalklineError(
        "INVALID_INPUT",
        `The subject "${first.name}" has scores only in ${firstYears}, and "${second.name}" only in ${secondYears}, so one may be the other renamed. ` +
          `If so, give --subject-name "${second.name}=${first.name}". If they are different subjects, give --subject-name "${second.name}=${second.name}".`,
      );
    }
  }
}
