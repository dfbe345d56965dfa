import type { Column, Dictionaries, Panel, SourcedRows } from "@chalkline/estimation/internal";
import { FILE_ROLES, type FileRole } from "../fields/fields.ts";
import { resolveNamesByCode } from "./names.ts";
import { getLabels, type Table, type Tables, type Values } from "./table.ts";

interface TableShape {
  readonly property: "scores" | "roster" | "teacherYears" | "schoolYears" | "ratings";
  /** The panel's name for each field. Any other field is an attribute, in a table that has those. */
  readonly fields: Readonly<Record<string, string>>;
  readonly hasAttributes: boolean;
}

const LINK = { student_id: "student", year: "year", subject: "subject" };
const TAUGHT_BY = { teacher_id: "teacher", class_id: "class" };

const SHAPES: Readonly<Record<FileRole, TableShape>> = {
  scores: {
    property: "scores",
    fields: { ...LINK, grade: "grade", score: "score", school_id: "school", ...TAUGHT_BY, csem: "csem" },
    hasAttributes: true,
  },
  roster: { property: "roster", fields: { ...LINK, ...TAUGHT_BY, share: "share" }, hasAttributes: false },
  teachers: { property: "teacherYears", fields: { teacher_id: "unit", year: "year" }, hasAttributes: true },
  schools: { property: "schoolYears", fields: { school_id: "unit", year: "year" }, hasAttributes: true },
  ratings: {
    property: "ratings",
    fields: {
      unit_id: "unit",
      subject: "subject",
      year: "year",
      grade: "grade",
      estimate: "estimate",
      se: "se",
      students: "students",
      percentile: "percentile",
      multi_year_estimate: "multiYearEstimate",
      multi_year_se: "multiYearSe",
    },
    hasAttributes: false,
  },
};

const DICTIONARIES = new Map<string, keyof Dictionaries>([
  ["student_id", "students"],
  ["teacher_id", "teachers"],
  ["school_id", "schools"],
  ["class_id", "classes"],
  ["subject", "subjects"],
  ["unit_id", "ratedUnits"],
]);

/** The panel's tables by role, with columns by field. They share the panel's arrays. */
export function getPanelTables(panel: Panel): Tables {
  const tables: Tables = new Map();
  for (const role of FILE_ROLES) {
    const rows: (SourcedRows & { attributes?: ReadonlyMap<string, Column> }) | undefined =
      panel[SHAPES[role].property];
    if (rows === undefined || rows.length === 0) continue;
    const { length, file, line, setAside } = rows;
    const table: Table = { length, file, line, setAside, columns: new Map(), labels: new Map() };
    for (const [field, property] of Object.entries(SHAPES[role].fields)) {
      const values = Reflect.get(rows, property) as Values | undefined;
      if (values === undefined) continue;
      table.columns.set(field, values);
      const dictionary = DICTIONARIES.get(field);
      if (dictionary !== undefined) table.labels.set(field, panel.ids[dictionary]);
    }
    for (const [field, column] of rows.attributes ?? []) {
      table.columns.set(field, column.kind === "factor" ? column.codes : column.values);
      if (column.kind === "factor") table.labels.set(field, column.labels);
    }
    tables.set(role, table);
  }
  return tables;
}

/** Names that the tables lack are taken from `previousPanel`. */
export function buildPanel(tables: Tables, files: readonly string[], previousPanel?: Panel): Panel {
  const all = [...tables.values()];
  const ids = Object.fromEntries(
    [...DICTIONARIES].map(([field, name]) => [
      name,
      getLabels(
        all.find(({ labels }) => labels.has(field)),
        field,
      ),
    ]),
  ) as unknown as Dictionaries;
  const tableEntries = FILE_ROLES.flatMap((role) => {
    const table = tables.get(role);
    return table === undefined ? [] : [[SHAPES[role].property, buildPanelRows(table, SHAPES[role])]];
  });
  const districtIds = getLabels(tables.get("scores"), "district_id");
  const districtNames = resolveNamesByCode(tables, "district", districtIds, previousPanel);
  return {
    files,
    ids,
    ...(districtNames.some((name) => name !== null) && { districtNames }),
    teacherNames: resolveNamesByCode(tables, "teacher", ids.teachers, previousPanel),
    schoolNames: resolveNamesByCode(tables, "school", ids.schools, previousPanel),
    scores: createEmptyScores(),
    ...(Object.fromEntries(tableEntries) as Partial<Panel>),
  };
}

function buildPanelRows(
  { length, file, line, setAside, columns, labels }: Table,
  shape: TableShape,
): SourcedRows {
  const properties = new Map(Object.entries(shape.fields));
  const columnEntries: [string, Values][] = [];
  const attributes = new Map<string, Column>();
  for (const [field, values] of columns) {
    const property = properties.get(field);
    const levels = labels.get(field);
    if (property !== undefined) columnEntries.push([property, values]);
    else if (/^(?:teacher|school|district)_name$/.test(field)) continue;
    else if (levels === undefined) attributes.set(field, { kind: "numeric", values: values as Float64Array });
    else attributes.set(field, { kind: "factor", codes: values as Int32Array, labels: levels });
  }
  return {
    length,
    file,
    line,
    setAside,
    ...Object.fromEntries(columnEntries),
    ...(shape.hasAttributes && { attributes }),
  };
}

function createEmptyScores(): Panel["scores"] {
  return {
    length: 0,
    file: new Uint16Array(),
    line: new Uint32Array(),
    setAside: new Uint8Array(),
    student: new Int32Array(),
    year: new Int16Array(),
    subject: new Uint8Array(),
    grade: new Int8Array(),
    score: new Float64Array(),
    school: new Int32Array(),
    attributes: new Map(),
  };
}
