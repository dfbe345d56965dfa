import type { Column, Panel, SourcedRows } from "@chalkline/estimation/internal";
import * as z from "zod";
import { throwVerificationError, parseEvidence } from "../failure.ts";
import { columnFormat, ColumnReader, encodeColumn, type NumberArray } from "./column-codec.ts";
import { digestChunks } from "./hash.ts";

// A panel is this line, a line of JSON that lists the columns, a line of JSON with the students' ids,
// then the columns' little-endian values in order.
const SIGNATURE = "chalkline-panel 1\n";
const NEWLINE = 0x0a;

const TABLE_NAMES = ["scores", "roster", "teacherYears", "schoolYears", "ratings"] as const;

const stringArray = z.array(z.string());
const largeStringArray = z.custom<string[]>(
  (ids) => Array.isArray(ids) && ids.every((id) => typeof id === "string"),
);
const names = z.array(z.string().nullable());

const tableHeader = z.strictObject({
  name: z.enum(TABLE_NAMES),
  length: z.int().nonnegative(),
  columns: z.array(z.strictObject({ name: z.string().regex(/^[a-zA-Z]+$/), format: columnFormat })),
  attributes: z
    .array(z.strictObject({ name: z.string(), labels: stringArray.nullable(), format: columnFormat }))
    .nullable(),
});

const panelHeader = z.strictObject({
  files: stringArray,
  ids: z.strictObject({
    teachers: stringArray,
    schools: stringArray,
    classes: stringArray,
    subjects: stringArray,
    ratedUnits: stringArray,
  }),
  teacherNames: names,
  schoolNames: names,
  districtNames: names.optional(),
  tables: z.array(tableHeader),
});

type TableHeader = z.output<typeof tableHeader>;
type Table = SourcedRows & { readonly attributes?: ReadonlyMap<string, Column> };

function encodeTable(name: TableHeader["name"], table: Table, chunks: Uint8Array[]): TableHeader {
  const writeColumn = (values: NumberArray): z.output<typeof columnFormat> => {
    const { format, bytes } = encodeColumn(values);
    chunks.push(bytes);
    return format;
  };
  const columns = Object.entries(table)
    .filter((entry): entry is [string, NumberArray] => ArrayBuffer.isView(entry[1]))
    .sort(([left], [right]) => (left < right ? -1 : 1))
    .map(([column, values]) => ({ name: column, format: writeColumn(values) }));
  // Attributes keep their order, which is the order of a model's terms.
  const attributes = [...(table.attributes ?? [])].map(([attribute, column]) =>
    column.kind === "factor"
      ? { name: attribute, labels: column.labels as string[], format: writeColumn(column.codes) }
      : { name: attribute, labels: null, format: writeColumn(column.values) },
  );
  return { name, length: table.length, columns, attributes: table.attributes ? attributes : null };
}

function decodeTable({ length, columns, attributes }: TableHeader, reader: ColumnReader): object {
  const values = Object.fromEntries(columns.map(({ name, format }) => [name, reader.read(format, length)]));
  const named = attributes?.map(({ name, labels, format }): [string, Column] => {
    const column = reader.read(format, length);
    return labels
      ? [name, { kind: "factor", labels, codes: column as Int32Array }]
      : [name, { kind: "numeric", values: column as Float64Array }];
  });
  return { ...values, length, ...(named && { attributes: new Map(named) }) };
}

/** The panel's bytes, in chunks that share memory with it where they can. */
export function encodePanel(panel: Panel): Uint8Array[] {
  const chunks: Uint8Array[] = [];
  const tables = TABLE_NAMES.flatMap((name) => (panel[name] ? [encodeTable(name, panel[name], chunks)] : []));
  const { files, teacherNames, schoolNames, districtNames } = panel;
  const { students, teachers, schools, classes, subjects, ratedUnits } = panel.ids;
  const ids = { teachers, schools, classes, subjects, ratedUnits };
  // An undefined property is omitted, so a panel without district names has the digest that 0.1.0 gave it.
  const header = JSON.stringify({ files, ids, teacherNames, schoolNames, districtNames, tables });
  return [Buffer.from(`${SIGNATURE}${header}\n${JSON.stringify(students)}\n`), ...chunks];
}

/** No model reads the students' ids, and a state's would take longer to parse and to keep than all its columns. */
function attachStudentIds(ids: z.output<typeof panelHeader>["ids"], json: Buffer): Panel["ids"] {
  let students: string[] | undefined;
  return {
    ...ids,
    get students(): string[] {
      return (students ??= parseEvidence(largeStringArray, json.toString(), "The panel's list of students"));
    },
  };
}

export function decodePanel(encoded: Uint8Array): Panel {
  const bytes = Buffer.from(encoded.buffer, encoded.byteOffset, encoded.byteLength);
  const headerEnd = bytes.indexOf(NEWLINE, SIGNATURE.length);
  const studentsEnd = bytes.indexOf(NEWLINE, headerEnd + 1);
  if (bytes.toString("utf8", 0, SIGNATURE.length) !== SIGNATURE || headerEnd < 0 || studentsEnd < 0) {
    throwVerificationError("The data is not a Chalkline panel.");
  }
  const header = bytes.toString("utf8", SIGNATURE.length, headerEnd);
  const { tables, ids, ...dictionaries } = parseEvidence(panelHeader, header, "The panel's header");
  const reader = new ColumnReader(bytes.subarray(studentsEnd + 1));
  const decoded = Object.fromEntries(tables.map((table) => [table.name, decodeTable(table, reader)]));
  reader.finish();
  if (!decoded.scores) throwVerificationError("The panel has no table of scores.");
  const students = Buffer.from(bytes.subarray(headerEnd + 1, studentsEnd));
  return { ...dictionaries, ...decoded, ids: attachStudentIds(ids, students) } as unknown as Panel;
}

/** Covers every row with its source file and line. */
export function computePanelDigest(panel: Panel): string {
  return digestChunks(encodePanel(panel));
}
