/** Other subjects are in lower case, so these sort first and cannot collide with one. */
const PRIOR_TERM_PREFIX = /^(FALL|WINTER) /;

/** The subject that holds the scores of an earlier term of the same year, such as `FALL math`. */
export function getPriorTermSubject(subject: string, term: string): string {
  return isPriorTermSubject(subject) ? subject : `${term.toUpperCase()} ${subject}`;
}

export function isPriorTermSubject(subject: string): boolean {
  return PRIOR_TERM_PREFIX.test(subject);
}

/** The earlier term from which growth in `subject` is measured, if `subjects` has one. */
export function findPriorTerm(subjects: readonly string[], subject: string): string | undefined {
  return ["fall", "winter"].find(
    (term) => !isPriorTermSubject(subject) && subjects.includes(getPriorTermSubject(subject, term)),
  );
}
