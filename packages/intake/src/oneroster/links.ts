import { ChalklineError, USABLE } from "@chalkline/estimation/internal";
import { type Cells, isText, type RecordBatch, buildTextCells } from "../assemble/record-batch.ts";
import { getReasonCode } from "../assemble/reasons.ts";
import { formatCountOf, formatLocation } from "../diagnostics/file-error.ts";
import type { IntakeLog } from "../diagnostics/intake-log.ts";
import { checkCount, LIMITS } from "../diagnostics/limits.ts";
import { type ClassifiedClass, reportClasses } from "./class-report.ts";
import { type OneRosterBatches, readExport } from "./export.ts";
import { forEachSegment, intersectPeriods, type Period } from "./periods.ts";
import {
  type ExclusionRecorder,
  type DatedEnrolment,
  type ResolvedEnrolment,
  resolveEnrolments,
  listUnusableEnrolments,
} from "./resolve-enrolments.ts";
import { createTestDayLookup } from "./test-days.ts";
import { createIdMapper } from "./user-ids.ts";

interface Link {
  readonly resolved: DatedEnrolment;
  readonly subject: string;
  /** Null in a row that is set aside. */
  readonly teacherId: string | null;
  readonly share: number;
}

/** A roster from a OneRoster export. `others` are the dataset's other records, which say what was tested. */
export function buildOneRosterLinks(
  batches: OneRosterBatches,
  others: readonly RecordBatch[],
  files: readonly string[],
  log: IntakeLog,
): { links: RecordBatch; classes: ClassifiedClass[] } {
  if (!batches.has("enrollments") || !batches.has("classes")) {
    throw new ChalklineError(
      "INVALID_INPUT",
      "A OneRoster roster needs both enrollments.csv and classes.csv.",
    );
  }
  const testedSubjects = collectLabels(others, "subject");
  const data = readExport(batches, testedSubjects);
  const classes = reportClasses(data.classes, log);
  const studentIds = createIdMapper(data, "student", collectLabels(others, "student_id"));
  const teacherIds = createIdMapper(data, "teacher", collectLabels(others, "teacher_id"));
  const getTestDay = createTestDayLookup(others);
  const exclusionCounts = new Map<string, number>();
  const recordExclusion: ExclusionRecorder = (reason, rows) =>
    exclusionCounts.set(reason, (exclusionCounts.get(reason) ?? 0) + rows);
  const enrolments = resolveEnrolments(data, files, recordExclusion);
  const courses = new Map<string, { subject: string; enrolments: ResolvedEnrolment[] }>();
  for (const resolved of enrolments) {
    for (const subject of resolved.subjects) {
      courses
        .getOrInsertComputed(
          [studentIds.getId(resolved.enrolment.userId), resolved.year, subject].join("\n"),
          () => ({
            subject,
            enrolments: [],
          }),
        )
        .enrolments.push(resolved);
    }
  }
  const links = [...courses.values()].flatMap(({ subject, enrolments }) => {
    const [{ enrolment, year }] = enrolments;
    return computeLinkShares(
      enrolments,
      subject,
      getTestDay(studentIds.getId(enrolment.userId), year, subject),
      files,
    );
  });
  const linked = new Set(links.map(({ resolved }) => resolved));
  recordExclusion("no teacher before the test, or one already linked", enrolments.length - linked.size);
  if (links.length === 0) {
    throw new ChalklineError(
      "INVALID_INPUT",
      "The OneRoster files link no student to a teacher in a tested subject. Check the subjects in classes.csv.",
    );
  }
  const usable = data.enrolments.filter(({ setAside }) => setAside === USABLE);
  const orphanEnrolments = usable.filter(({ classId }) => !data.classes.has(classId));
  if (orphanEnrolments.length > 0) {
    const first = formatLocation({ file: files[orphanEnrolments[0].file], line: orphanEnrolments[0].line });
    log.warn(
      `Left out ${formatCountOf(orphanEnrolments.length, "enrolment")} in classes that the classes file lacks (first: ${first}).`,
    );
  }
  log.record({
    name: "link-enrolments",
    description:
      "Linked each enrolled student to the class's teachers, with shares from the days they had together.",
    rowsIn: usable.length,
    rowsOut: linked.size,
    excluded: [...exclusionCounts].map(([reason, rows]) => ({ reason, rows })),
    details: { links: links.length, "student ids": studentIds.type, "teacher ids": teacherIds.type },
  });

  const latestYear = enrolments.reduce((latest, { year }) => Math.max(latest, year), 0);
  const unlinked = [
    ...enrolments.filter(({ teachers }) => teachers.length === 0),
    ...listUnusableEnrolments(data, testedSubjects, latestYear),
  ].flatMap((resolved) =>
    resolved.subjects.map((subject) => ({ resolved, subject, teacherId: null, share: NaN })),
  );
  const batch = buildLinkBatch([...links, ...unlinked], {
    student_id: ({ resolved }) => studentIds.getId(resolved.enrolment.userId) || null,
    subject: ({ subject }) => subject,
    class_id: ({ resolved }) => resolved.enrolment.classId,
    teacher_id: (link) => link.teacherId && teacherIds.getId(link.teacherId),
    teacher_name: (link) => data.users.get(link.teacherId ?? "")?.name ?? null,
  });
  return { links: batch, classes };
}

function collectLabels(batches: readonly RecordBatch[], field: string): Set<string> {
  const lists = batches
    .map(({ columns }) => columns.get(field))
    .map((cells) => (cells && isText(cells) ? cells.labels : []));
  return new Set(lists.flat().filter((label) => label !== null));
}

/**
 * One student's links in a year and subject. Each day is split evenly among the teachers they had that day, and
 * a share is a teacher's days over all the days on which the student's classes met, up to `testDay`.
 */
function computeLinkShares(
  enrolments: readonly ResolvedEnrolment[],
  subject: string,
  testDay: number,
  files: readonly string[],
): Link[] {
  const pairs = enrolments.reduce((count, { teachers }) => count + Math.max(1, teachers.length), 0);
  checkCount(files[enrolments[0].enrolment.file], "teachers of one student", pairs, LIMITS.teachersOfStudent);
  const listTerms = ({ terms }: ResolvedEnrolment): Period[] =>
    terms
      .map((term) => intersectPeriods(term, { begin: -Infinity, end: testDay + 1 }))
      .filter(({ begin, end }) => begin < end);
  const overlaps = enrolments
    .flatMap((resolved) =>
      resolved.teachers.flatMap((teacher) =>
        listTerms(resolved).map((term) => ({
          ...intersectPeriods(intersectPeriods(resolved.enrolment, teacher), term),
          resolved,
          teacherId: teacher.userId,
        })),
      ),
    )
    .filter(({ begin, end }) => begin < end);
  let allDays = 0;
  forEachSegment(enrolments.flatMap(listTerms), (days) => (allDays += days));
  const daysByTeacher = new Map<string, number>();
  forEachSegment(overlaps, (days, covering) => {
    const teachers = new Set(covering.map(({ teacherId }) => teacherId));
    for (const id of teachers) daysByTeacher.set(id, (daysByTeacher.get(id) ?? 0) + days / teachers.size);
  });
  // A teacher's link goes to the class in which the student stayed longest.
  overlaps.sort(
    (a, b) =>
      a.end - a.begin - (b.end - b.begin) ||
      (a.resolved.enrolment.classId < b.resolved.enrolment.classId ? 1 : -1),
  );
  const enrolmentByTeacher = new Map(overlaps.map(({ teacherId, resolved }) => [teacherId, resolved]));
  return [...enrolmentByTeacher].map(([teacherId, resolved]) => ({
    resolved,
    subject,
    teacherId,
    share: (daysByTeacher.get(teacherId) ?? 0) / allDays,
  }));
}

function buildLinkBatch(
  links: readonly Link[],
  texts: Record<string, (link: Link) => string | null>,
): RecordBatch {
  const columns = Object.entries(texts).map(
    ([field, getText]) => [field, buildTextCells(links.length, (row) => getText(links[row]))] as const,
  );
  return {
    file: new Uint16Array(links.map(({ resolved }) => resolved.enrolment.file)),
    line: new Uint32Array(links.map(({ resolved }) => resolved.enrolment.line)),
    setAside: new Uint8Array(
      links.map(({ resolved, teacherId }) =>
        teacherId === null ? resolved.enrolment.setAside || getReasonCode("incomplete row") : USABLE,
      ),
    ),
    columns: new Map<string, Cells>([
      ...columns,
      ["year", { values: links.map(({ resolved }) => resolved.year) }],
      ["share", { values: links.map(({ share }) => share) }],
    ]),
  };
}
