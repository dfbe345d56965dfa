import { isPriorTermSubject } from "@chalkline/estimation/internal";
import { normaliseIdentifier } from "./cell.ts";

/** A lower rank has the better claim to the subject's name, where one student takes two such tests. */
const CORE_SPELLINGS = [
  { subject: "math", rank: 0, pattern: /^(?:maths?|mathematics?)$/ },
  { subject: "math", rank: 1, pattern: /^(?:ma|mat|mth)$/ },
  { subject: "reading", rank: 0, pattern: /^(?:reading|read)$/ },
  { subject: "reading", rank: 1, pattern: /^(?:rd|rdg|re|rea|readingcomprehension)$/ },
  {
    subject: "reading",
    rank: 2,
    pattern:
      /^(?:(?:reading(?:and)?)?(?:ela|englishlang(?:uage)?arts?)(?:(?:and)?(?:literacy|reading)|l|r)?|rla|reading(?:and)?languagearts)$/,
  },
  {
    subject: "reading",
    rank: 3,
    pattern: /^(?:lang(?:uage)?arts(?:(?:and)?(?:literacy|reading))?|literacy)$/,
  },
  { subject: "reading", rank: 4, pattern: /^english$/ },
];

/** A grade or a span of grades, as in `Math 4`, `4th Grade Math` and `Math K-12`. Higher numbers name courses. */
const GRADE_QUALIFIER =
  /(?:\b(?:grades?|gr\.?|g) ?)?(?:\b(?:k|\d\d?) ?[-–] ?\d\d?\b|\b\d\d?\+|(?<![\d])0?(\d)(?:st|nd|rd|th)?\b|\bkg?\b)(?: ?grade\b)?/;

export interface CoreSubject {
  readonly subject: string;
  readonly rank: number;
  /** The one grade that the label names, if any. */
  readonly grade?: number;
}

/** The label in lower case, but for the prefix of a prior term's subject, which `convert` writes. */
export function normaliseSubjectLabel(text: string): string {
  const label = text.normalize("NFKC").replace(/\s+/g, " ").trim();
  return isPriorTermSubject(label) && label !== label.toUpperCase() ? label : label.toLowerCase();
}

/** Math or reading, if `label` (from `normaliseSubjectLabel`) is a usual spelling of either. */
export function findCoreSubject(label: string): CoreSubject | undefined {
  const spaced = label.replaceAll("_", " ");
  const qualifier = GRADE_QUALIFIER.exec(spaced);
  const name = normaliseIdentifier(spaced.replace(GRADE_QUALIFIER, ""));
  const spelling = CORE_SPELLINGS.find(({ pattern }) => pattern.test(name));
  if (spelling === undefined) return undefined;
  const grade = qualifier?.[1] === undefined ? undefined : Number(qualifier[1]);
  // English 1 is a high-school course.
  if (name === "english" && qualifier !== null && !(Number(grade) > 4)) return undefined;
  return { subject: spelling.subject, rank: spelling.rank + (qualifier === null ? 0 : 0.5), grade };
}

/** `MATHEMATICS` is `math`, and `ELA` is `reading`. Other subjects are kept, in lower case. */
export function normaliseSubject(text: string): string {
  const label = normaliseSubjectLabel(text);
  return findCoreSubject(label)?.subject ?? label;
}

/** As `normaliseSubject`, but one of a dataset's `subjects` keeps its name, such as `ela` beside `reading`. */
export function resolveSubject(text: string, subjects: readonly string[] = []): string {
  const label = normaliseSubjectLabel(text);
  return subjects.includes(label) ? label : normaliseSubject(label);
}

/** Normalises each subject of a setting such as `Math+ELA`. */
export function normaliseSubjectList(text: string, subjects?: readonly string[]): string {
  return text
    .split("+")
    .map((name) => resolveSubject(name, subjects))
    .join("+");
}
