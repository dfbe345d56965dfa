import * as z from "zod";

export const SPANS = ["year", "to-date", "all"] as const;
export type Span = (typeof SPANS)[number];

export const GROWTH_LEVELS = ["well-below", "below", "expected", "above", "well-above"] as const;
export type GrowthLevel = (typeof GROWTH_LEVELS)[number];

/** The schema of a value, for each type that an estimate column can have. */
const COLUMN_TYPES = {
  id: z.string(),
  text: z.string(),
  int: z.number(),
  float: z.number(),
  span: z.enum(SPANS),
  level: z.enum(GROWTH_LEVELS),
};

export type EstimateColumnType = keyof typeof COLUMN_TYPES;

interface ColumnDefinition {
  readonly type: EstimateColumnType;
  /** Columns are nullable unless this is set. */
  readonly required?: true;
  /** The field's description in GraphQL. */
  readonly description: string;
  /** The engine version that added the column. Omitted for the columns of 0.1.0. */
  readonly since?: string;
}

/**
 * The columns of an estimate, in the order of estimates.csv. The stored, hashed, exported and GraphQL forms
 * derive from this table. A new column has `since` and is nullable.
 */
const DEFINITIONS = {
  unitId: {
    type: "id",
    required: true,
    description: "The id in the input files. A researcher gets a teacher's pseudonym.",
  },
  span: { type: "span", required: true, description: "The years that it covers." },
  year: { type: "int", description: "The year in which the school year ends. Null for `ALL`." },
  grade: { type: "int", description: "The grade, in a model that fits grades apart." },
  lastYear: {
    type: "int",
    required: true,
    description: "The last year in which the unit had students in it.",
  },
  students: { type: "int", required: true, description: "The students that it rests on." },
  raw: { type: "float", description: "The effect before shrinkage." },
  rawSe: { type: "float", description: "The standard error of `raw`." },
  estimate: { type: "float", description: "The effect, shrunk toward the average by how uncertain it is." },
  se: { type: "float", description: "The standard error of `estimate`." },
  lower: { type: "float", description: "The lower end of the 95% interval." },
  upper: { type: "float", description: "The upper end of the 95% interval." },
  reliability: {
    type: "float",
    description: "The share of the figure's variance that is signal, from 0 to 1.",
  },
  percentile: { type: "float", description: "The rank within the comparison group, from 1 to 100." },
  percentileLower: { type: "float", description: "The lower end of the rank's interval." },
  percentileUpper: { type: "float", description: "The upper end of the rank's interval." },
  level: { type: "level", description: "The growth level. No level is filled by quota." },
  probabilityAboveAverage: {
    type: "float",
    description: "The probability that the true effect is above average.",
  },
  scalePoints: { type: "float", description: "The effect in points on the test's own scale." },
  percentilePoints: {
    type: "float",
    description: "The percentile points that the effect adds for a student at the median.",
  },
  connectedSet: {
    type: "int",
    description: "Where nothing links some units to the rest: this unit's set. Compare only within a set.",
  },
  withheld: { type: "text", description: "Why `estimate` is null." },
  omittedSubjects: {
    type: "text",
    since: "0.2.0",
    description: 'For composites: the subjects, joined by "+", in which the unit had scores but no result.',
  },
  medianSgp: {
    type: "float",
    since: "0.2.0",
    description: "For percentile models: the students' median growth percentile.",
  },
  medianSgpLower: {
    type: "float",
    since: "0.2.0",
    description: "The lower end of the median's 95% interval.",
  },
  medianSgpUpper: {
    type: "float",
    since: "0.2.0",
    description: "The upper end of the median's 95% interval.",
  },
  meanSgp: {
    type: "float",
    since: "0.2.0",
    description: "For percentile models: the students' mean growth percentile.",
  },
  meanSgpSe: { type: "float", since: "0.2.0", description: "The standard error of `meanSgp`." },
  meanSgpLower: { type: "float", since: "0.2.0", description: "The lower end of the mean's 95% interval." },
  meanSgpUpper: { type: "float", since: "0.2.0", description: "The upper end of the mean's 95% interval." },
  meanAchievement: {
    type: "float",
    since: "0.2.0",
    description: "For percentile models: the students' mean score, in standard deviations of their test.",
  },
} as const satisfies Record<string, ColumnDefinition>;

type Definitions = typeof DEFINITIONS;
export type EstimateColumnName = keyof Definitions;

type ColumnValue<Name extends EstimateColumnName> =
  | z.output<(typeof COLUMN_TYPES)[Definitions[Name]["type"]]>
  | (Definitions[Name] extends { required: true } ? never : null);

/** The columns that were added after 0.1.0. A model that does not compute one leaves it out. */
export type AddedColumnName = {
  [Name in EstimateColumnName]: Definitions[Name] extends { since: string } ? Name : never;
}[EstimateColumnName];

export type AddedColumnValues = { readonly [Name in AddedColumnName]?: ColumnValue<Name> };

export type EstimateValues = AddedColumnValues & {
  readonly [Name in Exclude<EstimateColumnName, AddedColumnName>]: ColumnValue<Name>;
};

export interface EstimateColumn extends ColumnDefinition {
  readonly name: EstimateColumnName;
}

export const ESTIMATE_COLUMNS: readonly EstimateColumn[] = Object.entries(DEFINITIONS).map(
  ([name, definition]) => ({
    name: name as EstimateColumnName,
    ...definition,
  }),
);

function buildColumnSchema({ type, required, since }: EstimateColumn): z.ZodType {
  const schema = COLUMN_TYPES[type];
  return required ? schema : since ? schema.nullish() : schema.nullable();
}

/** Validates an estimate's columns, and rejects any other property. */
export const estimateValuesSchema = z.strictObject(
  Object.fromEntries(ESTIMATE_COLUMNS.map((column) => [column.name, buildColumnSchema(column)])),
) as unknown as z.ZodType<EstimateValues>;

type CellReader = (
  estimate: Partial<Record<EstimateColumnName, string | number | null>>,
) => string | number | null;

/** The columns of estimates.csv by header, for a model that computes `addedColumns`. */
export function buildCsvColumns(
  addedColumns: readonly EstimateColumnName[] = [],
): Record<string, CellReader> {
  const exported = ESTIMATE_COLUMNS.filter(({ name, since }) =>
    since ? addedColumns.includes(name) : name !== "lastYear",
  );
  return Object.fromEntries(
    exported.map(({ name }): [string, CellReader] => [
      name.replace(/[A-Z]/g, "_$&").toLowerCase(),
      (estimate) => estimate[name] ?? null,
    ]),
  );
}
