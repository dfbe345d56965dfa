import { normaliseSubject } from "../cells/subjects.ts";

/** What a class or a course says about its subject. The first two are comma-separated lists. */
export interface SubjectEvidence {
  readonly subjectCodes: string;
  readonly subjects: string;
  readonly title: string;
}

export interface Classification {
  /** Normalised. They need not be tested. */
  readonly subjects: readonly string[];
  /** The column that decided, such as `course title`. */
  readonly basis: string;
  /** That column's text. */
  readonly evidence: string;
}

/** SCED subject areas. Earlier SCED versions add 50 for the grades before high school. */
const SCED_SUBJECTS = new Map([
  [1, "reading"],
  [2, "math"],
  [3, "science"],
  [4, "social studies"],
]);
const SCED_CODE = /^(?:SCED[\s:-]*)?([05][1-9]|[16]\d|[27][0-5])(?:\d{3}(?:[A-Z].*)?)?$/i;

/** Subjects whose titles also speak of reading or language arts. */
const OTHER_SUBJECT =
  /\b(?:music\w*|band|choir|chorus|orchestra|drama|theat(?:er|re)|blueprint|braille|spanish|espa[nñ]ol|french|german|italian|latin|portuguese|russian|arabic|hebrew|chinese|mandarin|japanese|korean|vietnamese|hawaiian|navajo|hmong|esl|esol|eld|ell|enl|(?:world|foreign|sign|native|heritage|second|new) languages?|english (?:as an?|(?:language )?(?:dev|learn|acqui|profic)\w*))\b/i;
const NON_INSTRUCTIONAL = /\b(?:club|team practice|olympiad|study hall)\b/i;

const SUBJECT_WORDS = [
  ["math", /\bmath|algebra|geometry|calculus|trigonometry/i],
  ["reading", /\breading|\b(?:elar?|rla)(?![a-z])|lang(?:uage)?\.? arts|\benglish\b/i],
  ["science", /(?<!computer |social |consumer |political )\bscience/i],
  ["social studies", /\bsocial (?:studies|science)/i],
] as const;

/** A name may join subjects, as `Math/Science` does. */
function matchSubjectWords(name: string): string[] {
  if (NON_INSTRUCTIONAL.test(name)) return [];
  return SUBJECT_WORDS.filter(
    ([subject, words]) => words.test(name) && !(subject === "reading" && OTHER_SUBJECT.test(name)),
  ).map(([subject]) => subject);
}

function splitList(text: string): string[] {
  return text.split(",").flatMap((item) => item.trim() || []);
}

/** Undefined unless the list has a SCED code. */
function classifyCodes(codes: string): string[] | undefined {
  const areas = splitList(codes).flatMap((code) => SCED_CODE.exec(code)?.[1] ?? []);
  return areas.length === 0 ? undefined : areas.flatMap((area) => SCED_SUBJECTS.get(Number(area) % 50) ?? []);
}

function classifyNames(names: string): string[] | undefined {
  if (names === "") return undefined;
  return splitList(names).flatMap((name) => [normaliseSubject(name), ...matchSubjectWords(name)]);
}

/** Undefined if the title names no subject, as `Homeroom` and `Room 12` do. */
function classifyTitle(title: string, testedSubjects: ReadonlySet<string>): string[] | undefined {
  const subjects = [normaliseSubject(title)]
    .filter((name) => testedSubjects.has(name))
    .concat(matchSubjectWords(title));
  return subjects.length > 0 || OTHER_SUBJECT.test(title) ? subjects : undefined;
}

/** Codes and listed subjects come before titles, and a course's title before its class's. */
export function classifyClass(
  schoolClass: SubjectEvidence,
  course: SubjectEvidence | undefined,
  testedSubjects: ReadonlySet<string>,
): Classification {
  const byTitle = (title: string): string[] | undefined => classifyTitle(title, testedSubjects);
  const steps = [
    ["class subjectCodes", schoolClass.subjectCodes, classifyCodes],
    ["class subjects", schoolClass.subjects, classifyNames],
    ["course subjectCodes", course?.subjectCodes, classifyCodes],
    ["course subjects", course?.subjects, classifyNames],
    ["course title", course?.title, byTitle],
    ["class title", schoolClass.title, byTitle],
  ] as const;
  for (const [basis, evidence = "", classify] of steps) {
    const subjects = classify(evidence);
    if (subjects === undefined) continue;
    // A test of one course, such as Algebra I, is named only by a title.
    const titles =
      subjects.length > 0
        ? [schoolClass.title, course?.title ?? ""].map((title) => normaliseSubject(title))
        : [];
    const courseTests = titles.filter(
      (name) => testedSubjects.has(name) && !SUBJECT_WORDS.some(([subject]) => subject === name),
    );
    return { subjects: [...new Set([...subjects, ...courseTests])], basis, evidence };
  }
  return { subjects: [], basis: "class title", evidence: schoolClass.title };
}
