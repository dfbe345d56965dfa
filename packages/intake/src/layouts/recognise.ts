import { normaliseIdentifier } from "../cells/cell.ts";
import type { HeadRow, TableFile } from "../formats/table-file.ts";
import {
  CREDENTIAL_HEADER,
  ENROLMENT_HEADER,
  type FileRole,
  getFieldKind,
  isStudentNameHeader,
  ROLE_FIELDS,
  type TableRole,
} from "../fields/fields.ts";
import { COMMON_ALIASES, type Headers, type Layout, type LayoutName, LAYOUTS } from "./layouts.ts";
import type { FieldSource, Mapping } from "./mapping.ts";

/** A position in the header, or one text for every row. */
export type Binding = number | string;
export type Bindings = ReadonlyMap<string, Binding>;

/** How the rows of one file become records. */
export interface FilePlan {
  readonly layout: LayoutName;
  readonly role: TableRole;
  readonly header: HeadRow;
  readonly common: Bindings;
  /** Empty where a row is one record. */
  readonly repeats: readonly Bindings[];
  readonly recodes: Mapping["recodes"];
}

export interface PlanRequest {
  readonly role: FileRole;
  readonly mapping: Mapping | null;
  readonly subject: string | null;
  readonly extraColumns: readonly string[];
}

/** What stands for the school in a wide file that names none. */
export const NO_SCHOOL = "all";

/** Finds the header row and the layout together: the pair that accounts for the most columns. */
export function recogniseLayout(table: TableFile, request: PlanRequest): FilePlan {
  const layouts = LAYOUTS.filter(({ inputRoles }) => inputRoles.includes(request.role));
  const candidates = table.head.filter(({ cells }) => cells.some((cell) => /\p{L}{2}/u.test(cell)));
  let best = buildPlan(layouts[0], new HeaderIndex(findFirstFullRow(table.head)), request);
  for (const header of candidates) {
    const index = new HeaderIndex(header);
    for (const layout of layouts) {
      if (layout.signature !== undefined && index.find(layout.signature) === undefined) continue;
      const plan = buildPlan(layout, index, request);
      if (getBoundColumns(plan).length > getBoundColumns(best).length) best = plan;
    }
    if (getBoundColumns(best).length >= ROLE_FIELDS[best.role].required.length) break;
  }
  return bindExtraColumns(best, request);
}

/** The header of a table with no known columns: titles and notes above it fill few cells. */
export function findFirstFullRow(head: readonly HeadRow[]): HeadRow {
  const filled = head.map(({ cells }) => cells.filter((cell) => cell !== "").length);
  const maxFilled = Math.max(...filled);
  const usualWidth = head.map(({ cells }) => cells.length).sort((a, b) => a - b)[head.length >> 1];
  return head.find(({ cells }, i) => 2 * filled[i] > maxFilled && cells.length >= usualWidth) ?? head[0];
}

/** The positions of the columns that a plan reads. */
export function getBoundColumns({ common, repeats }: FilePlan): number[] {
  const bindings = [common, ...repeats].flatMap((group) => [...group.values()]);
  return [...new Set(bindings.filter((binding) => typeof binding === "number"))];
}

export class HeaderIndex {
  readonly simplified: string[];
  private readonly positions: Map<string, number>;

  constructor(readonly row: HeadRow) {
    this.simplified = row.cells.map(normaliseIdentifier);
    this.positions = new Map(this.simplified.map((name, position) => [name, position]));
    this.positions.delete("");
  }

  find(...names: readonly string[]): number | undefined {
    return names
      .map((name) => this.positions.get(normaliseIdentifier(name)))
      .find((position) => position !== undefined);
  }
}

function buildPlan(
  layout: Layout,
  index: HeaderIndex,
  { role: inputRole, mapping, subject }: PlanRequest,
): FilePlan {
  const role = layout.readAs ?? inputRole;
  const fields = [...ROLE_FIELDS[role].required, ...ROLE_FIELDS[role].optional];
  const bind = (headers: Headers, byOwnName: boolean): Map<string, Binding> =>
    new Map(
      fields.flatMap((field) => {
        const position = index.find(
          ...(byOwnName && !headers[field]?.includes(field) ? [field] : []),
          ...(headers[field] ?? []),
          ...(byOwnName ? (COMMON_ALIASES[field] ?? []) : []),
        );
        return position === undefined ? [] : [[field, position]];
      }),
    );
  const common = bind(layout.headers, true);
  let repeats = (layout.repeats?.(index.simplified) ?? []).map(
    ({ headers, constants }) => new Map([...bind(headers, false), ...Object.entries(constants)]),
  );
  if (mapping !== null) {
    applySources(common, mapping.columns, index);
    if (mapping.repeats.length > 0) {
      repeats = mapping.repeats.map(({ columns }) => applySources(new Map(), columns, index));
    }
  }
  const lacksSubject = layout.name === "i-ready" || (layout.name === "sgp-wide" && repeats.length > 0);
  if (lacksSubject && !common.has("subject") && subject !== null) common.set("subject", subject);
  if (layout.name === "sgp-wide" && repeats.length > 0) {
    if (![common, ...repeats].some((group) => group.has("school_id"))) common.set("school_id", NO_SCHOOL);
  }
  const recodes = [...(layout.recodes ?? []), ...(mapping?.recodes ?? [])];
  return {
    layout: resolveLayoutName(layout, index, mapping),
    role,
    header: index.row,
    common,
    repeats,
    recodes,
  };
}

/** A file that only borrows one of SGP's headers, such as DATE, does not share its statewide codes. */
function resolveLayoutName({ name }: Layout, index: HeaderIndex, mapping: Mapping | null): LayoutName {
  if (name !== "chalkline" && name !== "sgp-long") return name;
  if (mapping !== null && mapping.columns.length + mapping.repeats.length > 0) return "mapped";
  return index.find("student_id", "school_id", "district_id") === undefined ? name : "chalkline";
}

function applySources(
  bindings: Map<string, Binding>,
  sources: readonly FieldSource[],
  index: HeaderIndex,
): Map<string, Binding> {
  for (const { field, column, value } of sources) {
    const binding = column === null ? (value ?? undefined) : index.find(column);
    if (binding === undefined) bindings.delete(field);
    else bindings.set(field, binding);
  }
  return bindings;
}

function bindExtraColumns(plan: FilePlan, { extraColumns, mapping }: PlanRequest): FilePlan {
  if (plan.role !== "scores" && plan.role !== "teachers") return plan;
  const index = new HeaderIndex(plan.header);
  const common = new Map(plan.common);
  const taken = new Set(getBoundColumns(plan));
  const keep = (field: string, position: number | undefined): void => {
    const isAlreadyBound = common.has(field) || mapping?.columns.some((source) => source.field === field);
    if (position === undefined || isAlreadyBound || getFieldKind(field) !== "any") return;
    if (isStudentNameHeader(plan.header.cells[position])) return;
    common.set(field, position);
    taken.add(position);
  };
  for (const name of extraColumns) keep(name, index.find(name));
  if (plan.role === "scores") {
    index.simplified.forEach((name, position) => {
      if (!taken.has(position) && ENROLMENT_HEADER.test(name)) keep(plan.header.cells[position], position);
    });
  }
  if (plan.role === "teachers") {
    index.simplified.forEach((name, position) => {
      if (taken.has(position) || !CREDENTIAL_HEADER.test(name) || /(?:number|id|date)$/.test(name)) return;
      keep(plan.header.cells[position].toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_"), position);
    });
  }
  return { ...plan, common };
}
