export interface FieldSource {
  readonly field: string;
  readonly column: string | null;
  readonly value: string | null;
}

export interface Recode {
  readonly field: string;
  readonly from: string;
  readonly to: string;
}

export interface Mapping {
  readonly sheet: string | null;
  readonly columns: FieldSource[];
  readonly repeats: { readonly columns: FieldSource[] }[];
  readonly recodes: Recode[];
}

export const EMPTY_MAPPING: Mapping = { sheet: null, columns: [], repeats: [], recodes: [] };

export const NOT_USED = "";
export const CONSTANT = "constant";

/** A constant in one of these describes one file, and is never suggested for another. */
const FILE_SPECIFIC_FIELDS = ["year", "subject", "term"];

/** A choice in a field's list. The prefix keeps any header apart from the two other choices. */
export function encodeColumnChoice(header: string): string {
  return `column:${header}`;
}

export function encodeChoice(source: FieldSource | undefined): string {
  if (source?.column != null) return encodeColumnChoice(source.column);
  return source?.value == null ? NOT_USED : CONSTANT;
}

export function decodeChoice(field: string, choice: string): FieldSource {
  if (choice === NOT_USED || choice === CONSTANT)
    return { field, column: null, value: choice === CONSTANT ? "" : null };
  return { field, column: choice.slice(encodeColumnChoice("").length), value: null };
}

export function replaceSource(sources: readonly FieldSource[], source: FieldSource): FieldSource[] {
  const index = sources.findIndex(({ field }) => field === source.field);
  return index < 0 ? [...sources, source] : sources.with(index, source);
}

export function isEmptyMapping({ sheet, columns, repeats, recodes }: Mapping): boolean {
  return sheet === null && columns.length + repeats.length + recodes.length === 0;
}

/** The header that `column` names. As in the reader, case, spaces and punctuation are ignored. */
export function findHeader(headers: readonly string[], column: string): string | undefined {
  const simplify = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return headers.find((header) => simplify(header) === simplify(column));
}

/**
 * The initial mapping of an added file: the latest of `savedMappings` that fits its `headers`, without the columns
 * that it lacks or the constants that may differ between files.
 */
export function suggestMapping(savedMappings: readonly Mapping[], headers: readonly string[]): Mapping {
  const isAvailable = ({ column }: FieldSource): boolean =>
    column === null || findHeader(headers, column) !== undefined;
  const hasRepeatColumns = ({ repeats }: Mapping): boolean =>
    repeats.every(({ columns }) => columns.every(isAvailable));
  const saved =
    savedMappings.findLast((mapping) => mapping.columns.every(isAvailable) && hasRepeatColumns(mapping)) ??
    savedMappings.at(-1) ??
    EMPTY_MAPPING;
  const isReusable = ({ field, value }: FieldSource): boolean =>
    value === null ||
    (!FILE_SPECIFIC_FIELDS.includes(field) &&
      savedMappings.every(({ columns }) =>
        columns.some((other) => other.field === field && other.value === value),
      ));
  const clearYear = (source: FieldSource): FieldSource =>
    source.field === "year" && source.value !== null ? { ...source, value: "" } : source;
  return {
    ...saved,
    columns: saved.columns.filter((source) => isAvailable(source) && isReusable(source)),
    repeats: hasRepeatColumns(saved)
      ? saved.repeats.map(({ columns }) => ({ columns: columns.map(clearYear) }))
      : [],
  };
}
