import { MISSING, type Column, type Panel, type SourcedRows } from "../panel/index.ts";

export interface Link {
  teacher: string;
  share: number;
}

/** A row of a score file, with the student's roster links in that year and subject. */
export interface Row {
  student: string;
  year: number;
  grade: number;
  subject: string;
  score: number;
  school: string;
  links: Link[];
  class?: string;
  csem?: number;
  traits?: Record<string, string | number>;
}

export interface TeacherRow {
  teacher: string;
  year: number;
  traits: Record<string, string | number>;
}

const compare = (a: string, b: string) => (a < b ? -1 : +(a > b));

function buildDictionary(values: readonly string[]) {
  const labels = [...new Set(values)].filter((value) => value !== "").sort();
  const codes = new Map(labels.map((label, code) => [label, code]));
  const encode = (cells: readonly string[]) => Int32Array.from(cells, (cell) => codes.get(cell) ?? MISSING);
  return { labels, encode };
}

function buildAttributes(rows: readonly Pick<Row, "traits">[]) {
  return new Map(
    Object.keys(rows[0]?.traits ?? {}).map((name): [string, Column] => {
      const cells = rows.map(({ traits }) => traits![name]);
      if (typeof cells[0] === "number") return [name, { kind: "numeric", values: Float64Array.from(cells) }];
      const { labels, encode } = buildDictionary(cells as string[]);
      return [name, { kind: "factor", codes: encode(cells as string[]), labels }];
    }),
  );
}

function buildSourcedRows(lines: readonly number[], file: number): SourcedRows {
  const { length } = lines;
  const setAside = new Uint8Array(length);
  return { length, file: new Uint16Array(length).fill(file), line: Uint32Array.from(lines), setAside };
}

/**
 * Row i is on line i + 2. There is a roster only if some student has two teachers.
 * Each school is its own district, unless the rows have a `district_id` trait.
 */
export function buildPanel(inputRows: readonly Row[], teacherRows: readonly TeacherRow[] = []): Panel {
  const rows = inputRows
    .map((row, i) => ({ ...row, line: i + 2 }))
    .sort((a, b) => compare(a.student, b.student) || a.year - b.year || compare(a.subject, b.subject));
  const links = rows.flatMap((row) =>
    row.links.toSorted((a, b) => compare(a.teacher, b.teacher)).map((link) => ({ ...row, ...link })),
  );
  const staff = teacherRows.toSorted((a, b) => compare(a.teacher, b.teacher) || a.year - b.year);
  const [students, schools, subjects, classes] = (["student", "school", "subject", "class"] as const).map(
    (name) => buildDictionary(rows.map((row) => row[name] ?? "")),
  );
  const teachers = buildDictionary([...links, ...staff].map(({ teacher }) => teacher));
  const buildKeyColumns = (subset: readonly Row[]) => ({
    student: students.encode(subset.map(({ student }) => student)),
    year: Int16Array.from(subset, ({ year }) => year),
    subject: Uint8Array.from(subjects.encode(subset.map(({ subject }) => subject))),
    class: classes.labels.length > 0 ? classes.encode(subset.map((row) => row.class ?? "")) : undefined,
  });
  const withRoster = rows.some((row) => row.links.length > 1);
  return {
    files: ["scores.csv", "roster.csv", "teachers.csv"],
    ids: {
      students: students.labels,
      teachers: teachers.labels,
      schools: schools.labels,
      classes: classes.labels,
      subjects: subjects.labels,
      ratedUnits: [],
    },
    teacherNames: teachers.labels.map(() => null),
    schoolNames: schools.labels.map(() => null),
    scores: {
      ...buildSourcedRows(
        rows.map(({ line }) => line),
        0,
      ),
      ...buildKeyColumns(rows),
      grade: Int8Array.from(rows, ({ grade }) => grade),
      score: Float64Array.from(rows, ({ score }) => score),
      school: schools.encode(rows.map(({ school }) => school)),
      teacher: withRoster ? undefined : teachers.encode(rows.map((row) => row.links[0]?.teacher ?? "")),
      csem: rows.some(({ csem }) => csem) ? Float64Array.from(rows, ({ csem }) => csem ?? NaN) : undefined,
      attributes: buildAttributes(
        rows.map((row) => ({ traits: { district_id: row.school, ...row.traits } })),
      ),
    },
    ...(withRoster && {
      roster: {
        ...buildSourcedRows(
          links.map((_, i) => i + 2),
          1,
        ),
        ...buildKeyColumns(links),
        teacher: teachers.encode(links.map(({ teacher }) => teacher)),
        share: Float64Array.from(links, ({ share }) => share),
      },
    }),
    ...(staff.length > 0 && {
      teacherYears: {
        ...buildSourcedRows(
          staff.map((_, i) => i + 2),
          2,
        ),
        unit: teachers.encode(staff.map(({ teacher }) => teacher)),
        year: Int16Array.from(staff, ({ year }) => year),
        attributes: buildAttributes(staff),
      },
    }),
  };
}
