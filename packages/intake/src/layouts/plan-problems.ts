import { distance } from "fastest-levenshtein";
import { normaliseIdentifier } from "../cells/cell.ts";
import { getFieldKind, isStudentNameHeader, ROLE_FIELDS } from "../fields/fields.ts";
import { LAYOUTS } from "./layouts.ts";
import type { Mapping } from "./mapping.ts";
import { getBoundColumns, type FilePlan, HeaderIndex } from "./recognise.ts";

export function findMissingFields({ role, common, repeats }: FilePlan): string[] {
  const isBound = (field: string): boolean =>
    common.has(field) || (repeats.length > 0 && repeats.every((repeat) => repeat.has(field)));
  return ROLE_FIELDS[role].required.filter((field) => !isBound(field));
}

/** Why the file cannot be read by this plan, a sentence for each cause. */
export function findPlanProblems(plan: FilePlan, mapping: Mapping | null): string[] {
  const index = new HeaderIndex(plan.header);
  const sources = mapping === null ? [] : [mapping, ...mapping.repeats].flatMap(({ columns }) => columns);
  const { required, optional } = ROLE_FIELDS[plan.role];
  const takesExtras = plan.role === "scores" || plan.role === "teachers";
  const problems = sources.flatMap(({ field, column }) => {
    const isKnown = required.includes(field) || optional.includes(field);
    if (!isKnown && !(takesExtras && getFieldKind(field) === "any")) {
      return `The mapping names the field ${field}, which a ${plan.role} file does not have.`;
    }
    if (column === null) return [];
    if (index.find(column) === undefined) {
      return `The mapping names the column "${column}", which the file lacks.${formatSuggestion(plan, [column])}${formatEncodingHint(plan)}`;
    }
    const keepsNames = plan.role !== "teachers" && !isKnown && isStudentNameHeader(column);
    return keepsNames ? `The column "${column}" may hold students' names, which are never kept.` : [];
  });
  for (const field of findMissingFields(plan)) {
    if (!sources.some((source) => source.field === field && source.column !== null)) {
      problems.push(describeMissing(plan, field));
    }
  }
  for (const position of getBoundColumns(plan)) {
    if (index.simplified.indexOf(index.simplified[position]) !== position) {
      problems.push(`Two columns are headed "${plan.header.cells[position]}". Rename or remove one.`);
    }
  }
  return problems;
}

function describeMissing(plan: FilePlan, field: string): string {
  if ((plan.layout === "sgp-wide" || plan.layout === "i-ready") && field === "subject") {
    return `A file in the ${plan.layout === "i-ready" ? "i-Ready" : "SGP wide"} layout does not say its subject. Give it (--subject).`;
  }
  const incompleteRepeat = plan.repeats.some((repeat) => repeat.has(field))
    ? plan.repeats.find((repeat) => !repeat.has(field))
    : undefined;
  const repeatLabel = incompleteRepeat?.get("year") ?? incompleteRepeat?.get("subject");
  const usual = LAYOUTS.find(({ name, headers }) => name === plan.layout && field in headers)?.headers[field];
  const name =
    field + (usual ? ` (${usual[0]})` : "") + (typeof repeatLabel === "string" ? ` for ${repeatLabel}` : "");
  return `The required column ${name} is missing.${formatSuggestion(plan, listUsualHeaders(field))}`;
}

export function listUsualHeaders(field: string): string[] {
  return [field, ...LAYOUTS.flatMap(({ headers }) => headers[field] ?? [])];
}

function formatEncodingHint({ header }: FilePlan): string {
  return header.cells.some((cell) => cell.includes("\uFFFD"))
    ? " A header is not UTF-8 text: give the encoding (--encoding)."
    : "";
}

function formatSuggestion(plan: FilePlan, expectedHeaders: readonly string[]): string {
  const nearest = findNearestHeader(plan, expectedHeaders);
  return nearest === undefined
    ? ""
    : ` The nearest header is "${nearest}": rename it, or give a column mapping.`;
}

/** The share of letters that may differ. In a file with no header, anything looser could quote a student's name. */
const MAX_EDIT_DISTANCE_RATIO = 0.6;

/** The share of letters that differ between a simplified header and the nearest of `expectedHeaders`. */
function measureHeaderGap(name: string, expectedHeaders: readonly string[]): number {
  const gaps = expectedHeaders.map(normaliseIdentifier).map((target) => {
    const isSubstring =
      Math.min(name.length, target.length) > 3 && (name.includes(target) || target.includes(name));
    return distance(name, target) / Math.max(name.length, target.length) / (isSubstring ? 2 : 1);
  });
  return Math.min(...gaps);
}

/** The unused header most like one of `expectedHeaders`, unless it is more like another missing field's. */
export function findNearestHeader(plan: FilePlan, expectedHeaders: readonly string[]): string | undefined {
  const used = getBoundColumns(plan);
  const rivals = findMissingFields(plan).flatMap(listUsualHeaders);
  const isField = rivals.includes(expectedHeaders[0]);
  let nearest: { header?: string; gap: number } = {
    gap: used.length > 0 ? MAX_EDIT_DISTANCE_RATIO : MAX_EDIT_DISTANCE_RATIO / 2,
  };
  plan.header.cells.forEach((header, position) => {
    const name = normaliseIdentifier(header);
    if (used.includes(position) || name === "" || name.length > 100) return;
    const gap = measureHeaderGap(name, expectedHeaders);
    if (gap <= nearest.gap && !(isField && measureHeaderGap(name, rivals) < gap)) nearest = { header, gap };
  });
  return nearest.header;
}
