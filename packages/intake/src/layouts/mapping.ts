import * as z from "zod";

const text = z.string().max(500);
const field = text.min(1).describe("The field, such as student_id. Any other name keeps a further column.");

export const fieldSourceSchema = z
  .strictObject({
    field,
    column: text.nullable().default(null).describe("The header of the column that holds the field."),
    value: text
      .nullable()
      .default(null)
      .describe("One value for every row, in place of a column. With neither, the field is left out."),
  })
  .meta({ id: "FieldSource", description: "Where a field comes from." });

const fieldSourcesSchema = z.array(fieldSourceSchema).max(200);

const repeatSchema = z
  .strictObject({ columns: fieldSourcesSchema.describe("The fields that differ between repeats.") })
  .meta({ id: "ColumnRepeat", description: "One year or subject of a file that has several on each row." });

const recodeSchema = z
  .strictObject({
    field,
    from: text.describe("The text in the file, in any case."),
    to: text.describe("The text to read in its place. Empty means missing."),
  })
  .meta({ id: "ValueRecode", description: "A local code and what it stands for." });

export const mappingSchema = z
  .strictObject({
    columns: fieldSourcesSchema.default([]).describe("Fields not listed are found by their usual headers."),
    repeats: z
      .array(repeatSchema)
      .max(200)
      .default([])
      .describe("For a wide file: each row gives one record for each repeat whose columns hold anything."),
    recodes: z.array(recodeSchema).max(1000).default([]).describe("Local codes to translate."),
    sheet: text.nullable().default(null).describe("The sheet of a workbook that holds the table."),
  })
  .meta({ id: "ColumnMapping", description: "How to read a file whose layout is not a known one." });

export type Mapping = z.output<typeof mappingSchema>;
export type MappingInput = z.input<typeof mappingSchema>;
export type FieldSource = z.output<typeof fieldSourceSchema>;
