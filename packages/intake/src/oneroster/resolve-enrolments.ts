import { USABLE } from "@chalkline/estimation/internal";
import { createFileError } from "../diagnostics/file-error.ts";
import type { Enrolment, OneRosterExport, SchoolClass } from "./export.ts";
import {
  type Period,
  inferSchoolYear,
  computeEnclosingPeriod,
  getDefaultTerm,
  getSchoolYearPeriod,
} from "./periods.ts";

/** A student's enrolment with its school year and tested subjects. */
export interface DatedEnrolment {
  readonly enrolment: Enrolment;
  readonly year: number;
  readonly subjects: readonly string[];
}

export interface ResolvedEnrolment extends DatedEnrolment {
  /** When the class met. */
  readonly terms: readonly Period[];
  readonly teachers: readonly Enrolment[];
}

export type ExclusionRecorder = (reason: string, rows: number) => void;

/** Resolves student enrolments in tested subjects. Every other one is passed to `recordExclusion`. */
export function resolveEnrolments(
  { enrolments, classes }: OneRosterExport,
  files: readonly string[],
  recordExclusion: ExclusionRecorder,
): ResolvedEnrolment[] {
  const usable = enrolments.filter(({ setAside }) => setAside === USABLE);
  const byClass = Map.groupBy(usable, ({ classId }) => classId);
  const yearOfAll = findSingleYear(usable);
  return [...byClass].flatMap(([classId, members]) => {
    const schoolClass = classes.get(classId);
    const subjects = schoolClass?.subjects ?? [];
    if (schoolClass === undefined || subjects.length === 0) {
      recordExclusion(schoolClass === undefined ? "unknown class" : "untested subject", members.length);
      return [];
    }
    const students = members.filter(({ role }) => role === "student");
    const staff = members.filter(({ role }) => role === "teacher");
    recordExclusion("not a student", members.length - students.length);
    const defaultYear =
      (schoolClass.terms.length > 0
        ? inferSchoolYear(computeEnclosingPeriod(schoolClass.terms))
        : undefined) ??
      findSingleYear(members) ??
      yearOfAll;
    const detailsByYear = new Map<number, Pick<ResolvedEnrolment, "terms" | "teachers">>();
    return students.map((enrolment) => {
      const year = schoolClass.year ?? inferSchoolYear(enrolment) ?? defaultYear;
      if (year === undefined) {
        throw createFileError(
          { file: files[enrolment.file], line: enrolment.line, column: "beginDate" },
          "the enrolment has no dates, so its school year is unknown. Give academicSessions.csv as well.",
        );
      }
      const details = detailsByYear.getOrInsertComputed(year, () => ({
        terms: inferTerms(schoolClass, members, year),
        teachers: selectTeachersOfRecord(schoolClass.year === undefined ? filterByYear(staff, year) : staff),
      }));
      return { enrolment, year, subjects, ...details };
    });
  });
}

/** Student enrolments that are set aside or name an unknown class, with their inferred year and subjects. */
export function listUnusableEnrolments(
  { enrolments, classes }: OneRosterExport,
  testedSubjects: ReadonlySet<string>,
  defaultYear: number,
): DatedEnrolment[] {
  return enrolments.flatMap((enrolment) => {
    const schoolClass = classes.get(enrolment.classId);
    if ((enrolment.setAside === USABLE && schoolClass) || enrolment.role !== "student") return [];
    const year = schoolClass?.year ?? inferSchoolYear(enrolment) ?? defaultYear;
    // An unknown class may be of any subject.
    const subjects = [...testedSubjects].filter((subject) => schoolClass?.subjects.includes(subject) ?? true);
    return { enrolment, year, subjects };
  });
}

function findSingleYear(periods: readonly Period[]): number | undefined {
  const years = new Set(periods.map(inferSchoolYear));
  years.delete(undefined);
  return years.size === 1 ? [...years][0] : undefined;
}

/** The periods that overlap the school year, which is taken to turn on 1 July. */
function filterByYear<Item extends Period>(periods: readonly Item[], year: number): Item[] {
  const { begin, end } = getSchoolYearPeriod(year);
  return periods.filter((period) => period.begin < end && begin < period.end);
}

/** The staff marked primary, or else those not marked otherwise, or else all. */
function selectTeachersOfRecord(staff: readonly Enrolment[]): Enrolment[] {
  const groups = Map.groupBy(staff, ({ isPrimary }) => isPrimary);
  return groups.get(true) ?? groups.get(null) ?? groups.get(false) ?? [];
}

/** Without academic sessions, a class lasts as long as anyone is enrolled in it. */
function inferTerms({ terms }: SchoolClass, members: readonly Enrolment[], year: number): readonly Period[] {
  const yearTerms = filterByYear(terms, year);
  if (terms.length > 0) return yearTerms.length > 0 ? yearTerms : terms;
  const yearMembers = members.filter((member) => (inferSchoolYear(member) ?? year) === year);
  const defaultTerm = getDefaultTerm(year);
  return [
    computeEnclosingPeriod(
      yearMembers.map(({ begin, end }) => ({
        begin: Number.isFinite(begin) ? begin : defaultTerm.begin,
        end: Number.isFinite(end) ? end : defaultTerm.end,
      })),
    ),
  ];
}
