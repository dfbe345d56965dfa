import { USABLE } from "@chalkline/estimation/internal";
import { getNumberAt, type RecordBatch, getTextAt } from "../assemble/record-batch.ts";
import { DAY_MILLISECONDS } from "../cells/dates.ts";
import { normaliseSubject } from "../cells/subjects.ts";
import type { OneRosterRole } from "../fields/fields.ts";
import { type Classification, classifyClass, type SubjectEvidence } from "./classify.ts";
import type { Period } from "./periods.ts";

export type OneRosterBatches = Map<OneRosterRole, RecordBatch[]>;

/** A date that the file leaves out is infinite. */
export interface Enrolment extends Period {
  readonly file: number;
  readonly line: number;
  readonly classId: string;
  readonly userId: string;
  readonly role: string;
  /** Whether it is the teacher of record. Null where the file does not say. */
  readonly isPrimary: boolean | null;
  /** Why it was set aside on reading, if it was. */
  readonly setAside: number;
}

export interface SchoolClass extends Classification {
  readonly title: string;
  /** Its academic sessions, where those are given. There may be gaps between them. */
  readonly terms: readonly Period[];
  readonly year?: number;
}

export interface User {
  /** By type: `identifier`, and those of `userIds`. */
  readonly ids: ReadonlyMap<string, string>;
  readonly name: string | null;
}

export interface OneRosterExport {
  readonly enrolments: readonly Enrolment[];
  readonly classes: ReadonlyMap<string, SchoolClass>;
  readonly users: ReadonlyMap<string, User>;
}

interface Row {
  readonly file: number;
  readonly line: number;
  readonly setAside: number;
  readonly year: number;
  readonly text: (field: string) => string;
}

function mapRows<Result>(
  batches: readonly RecordBatch[] = [],
  read: (row: Row) => Result,
  all = false,
): Result[] {
  const results: Result[] = [];
  for (const { file, line, setAside, columns } of batches) {
    for (let row = 0; row < line.length; row++) {
      if (!all && setAside[row] !== USABLE) continue;
      const text = (field: string): string => getTextAt(columns.get(field), row) ?? "";
      results.push(
        read({
          file: file as number,
          line: line[row],
          setAside: setAside[row],
          year: getNumberAt(columns.get("year"), row),
          text,
        }),
      );
    }
  }
  return results;
}

/** OneRoster's first day counts and its last does not, as in a `Period`. */
function parsePeriod({ text }: Row): Period {
  const parseDay = (date: string, open: number): number =>
    date === "" ? open : Date.parse(date) / DAY_MILLISECONDS;
  return { begin: parseDay(text("begin_date"), -Infinity), end: parseDay(text("end_date"), Infinity) };
}

/** `userIds` has the form `{SSID:123},{LDAP:abc}`. */
function parseUserIds(identifier: string, userIds: string): Map<string, string> {
  const ids = new Map(identifier === "" ? [] : [["identifier", identifier]]);
  for (const [, type, id] of userIds.matchAll(/\{([^:{}]+):([^{}]+)\}/g))
    ids.set(`userIds ${type.trim().toUpperCase()}`, id.trim());
  return ids;
}

function readSubjectEvidence({ text }: Row): SubjectEvidence {
  return { subjectCodes: text("subject_codes"), subjects: text("subjects"), title: text("title") };
}

/** `testedSubjects` are the subject labels of the dataset's other records. */
export function readExport(batches: OneRosterBatches, testedSubjects: ReadonlySet<string>): OneRosterExport {
  const courses = new Map(
    mapRows(batches.get("courses"), (row) => [row.text("course_sourced_id"), readSubjectEvidence(row)]),
  );
  const labelsBySubject = Map.groupBy(testedSubjects, (label) => normaliseSubject(label));
  const normalisedSubjects = new Set(labelsBySubject.keys());
  const sessions = new Map(
    mapRows(
      batches.get("sessions"),
      (row) => [row.text("session_id"), { ...parsePeriod(row), year: row.year }] as const,
    ),
  );
  const parseClass = (row: Row): SchoolClass => {
    const terms = row
      .text("sessions")
      .split(",")
      .flatMap((id) => sessions.get(id.trim()) ?? []);
    const course = courses.get(row.text("course_sourced_id"));
    const classification = classifyClass(readSubjectEvidence(row), course, normalisedSubjects);
    const years = new Set(terms.map(({ year }) => year));
    return {
      ...classification,
      subjects: classification.subjects.flatMap((subject) => labelsBySubject.get(subject) ?? []),
      title: row.text("title"),
      terms,
      year: (years.size === 1 && terms[0].year) || undefined,
    };
  };
  return {
    enrolments: mapRows(
      batches.get("enrollments"),
      (row) => {
        const { file, line, setAside, text } = row;
        const role = text("role").toLowerCase();
        return {
          file,
          line,
          setAside,
          classId: text("class_id"),
          userId: text("user_id"),
          role,
          isPrimary: text("is_primary") === "" ? null : text("is_primary") === "yes",
          ...parsePeriod(row),
        };
      },
      true,
    ),
    classes: new Map(mapRows(batches.get("classes"), (row) => [row.text("class_id"), parseClass(row)])),
    users: new Map(
      mapRows(batches.get("users"), ({ text }) => [
        text("user_id"),
        { ids: parseUserIds(text("local_id"), text("user_ids")), name: text("teacher_name") || null },
      ]),
    ),
  };
}
