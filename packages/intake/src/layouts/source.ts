import * as z from "zod";
import { FILE_FORMATS } from "../formats/table-file.ts";
import { FILE_ROLES } from "../fields/fields.ts";
import { LAYOUT_NAMES } from "./layouts.ts";
import { fieldSourceSchema, type FieldSource, mappingSchema } from "./mapping.ts";
import type { FilePlan } from "./recognise.ts";

export const fileRoleSchema = z.enum(FILE_ROLES).meta({ id: "FileRole", description: "What a file holds." });

/** What a preview and a finished read both say about a file. */
export const FILE_METADATA_SHAPE = {
  name: z.string().describe("The file's name, without its folder."),
  role: fileRoleSchema.describe("What the file was given as."),
  format: z
    .enum(FILE_FORMATS)
    .meta({ id: "FileFormat", description: "How a table is stored. csv covers any delimiter, and gzip." })
    .describe("Told from the file's first bytes."),
  layout: z
    .enum(LAYOUT_NAMES)
    .meta({ id: "FileLayout", description: "A known arrangement of columns, or one given by a mapping." })
    .describe("Told from the headers."),
  headerLine: z.int().describe("The line of the header."),
  columns: z.array(fieldSourceSchema).describe("Where each field comes from. No other column is kept."),
};

const classGroupSchema = z
  .strictObject({
    basis: z.string().describe("The column that decided the subject, such as `course title`."),
    evidence: z.string().describe("That column's text."),
    subjects: z.array(z.string()).describe("The tested subjects that the classes count for."),
    classes: z.int().describe("How many classes."),
  })
  .meta({ id: "ClassGroup", description: "OneRoster classes that were classified by the same text." });

export type ClassGroup = z.output<typeof classGroupSchema>;

export const sourceSchema = z
  .strictObject({
    ...FILE_METADATA_SHAPE,
    sha256: z.string().describe("The digest of the file as given, in hexadecimal."),
    bytes: z.number().describe("The size of the file as given."),
    rows: z.int().describe("The rows below the header, without empty ones."),
    mapping: mappingSchema.nullable().describe("The mapping given with the file, ready for next year's."),
    classGroups: z
      .array(classGroupSchema)
      .nullish()
      .describe("For admins, of a OneRoster classes file: the 1,000 largest groups."),
  })
  .meta({ id: "SourceFile", description: "A file that a dataset was read from." });

export type Source = z.output<typeof sourceSchema>;

export function getFieldSources({ header, common, repeats }: FilePlan): FieldSource[] {
  return [common, ...repeats].flatMap((bindings) =>
    [...bindings].map(([field, binding]) =>
      typeof binding === "number"
        ? { field, column: header.cells[binding], value: null }
        : { field, column: null, value: binding },
    ),
  );
}
