import * as z from "zod";
import { isStudentNameHeader, ROLE_FIELDS } from "./fields/fields.ts";
import { findMissingFields, findNearestHeader, listUsualHeaders } from "./layouts/plan-problems.ts";
import { expandArchive } from "./oneroster/archive.ts";
import type { PanelFile, ReadOptions } from "./options/read-options.ts";
import { planFile } from "./read-file.ts";
import { getFieldSources, FILE_METADATA_SHAPE } from "./layouts/source.ts";

const SAMPLE_COUNT = 5;
const MAX_SAMPLE_LENGTH = 80;

const headerSchema = z
  .strictObject({
    header: z.string().describe("As the file has it."),
    samples: z
      .array(z.string())
      .describe("Some of its first values. None for a column that may name students."),
  })
  .meta({ id: "PreviewColumn", description: "A column of a file." });

const fieldSchema = z
  .strictObject({
    field: z.string().describe("The name to use in a mapping."),
    required: z.boolean().describe("Whether the file must have it."),
    found: z.boolean().describe("Whether the layout or the mapping gives it."),
    suggestion: z.string().nullable().describe("For a field not found, the nearest unused header."),
  })
  .meta({ id: "PreviewField", description: "A field that a file of this role may have." });

export const filePreviewSchema = z
  .strictObject({
    ...FILE_METADATA_SHAPE,
    headers: z.array(headerSchema).describe("Every column of the file."),
    fields: z.array(fieldSchema).describe("Every field that a mapping may give."),
    problems: z.array(z.string()).describe("Why the headers would be refused. Empty if they would not."),
  })
  .meta({ id: "FilePreview", description: "How a file would be read, from its first rows. Never stored." });

export type FilePreview = z.output<typeof filePreviewSchema>;

export async function previewFile(
  file: PanelFile,
  encoding: ReadOptions["encoding"] = null,
): Promise<FilePreview> {
  const { role, table, plan, problems } = await planFile((await expandArchive(file))[0], {
    extraColumns: [],
    encoding,
  });
  const rows = table.head.filter(({ line }) => line > plan.header.line);
  const getSamples = (position: number): string[] => {
    const values = rows.map(({ cells }) => (cells[position] ?? "").slice(0, MAX_SAMPLE_LENGTH));
    return [...new Set(values.filter((value) => value !== ""))].slice(0, SAMPLE_COUNT);
  };
  const columns = getFieldSources(plan);
  const missing = findMissingFields(plan);
  const { required, optional } = ROLE_FIELDS[plan.role];
  return {
    name: table.name,
    role,
    format: table.format,
    layout: plan.layout,
    headerLine: plan.header.line,
    columns,
    headers: plan.header.cells
      .map((header, position) => ({
        header,
        samples: isStudentNameHeader(header) ? [] : getSamples(position),
      }))
      .filter(({ header }) => header !== ""),
    fields: [...required, ...optional].map((field) => {
      const found = !missing.includes(field) && columns.some((source) => source.field === field);
      const suggestion = found ? null : (findNearestHeader(plan, listUsualHeaders(field)) ?? null);
      return { field, required: required.includes(field), found, suggestion };
    }),
    problems: [...problems],
  };
}
