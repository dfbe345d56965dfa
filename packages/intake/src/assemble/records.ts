import { USABLE } from "@chalkline/estimation/internal";
import type { ColumnContext } from "../cells/column-parser.ts";
import { parseColumn, type ParsedColumn, quoteCell } from "./parse-column.ts";
import { createFileError } from "../diagnostics/file-error.ts";
import type { RawBlock, RawColumn } from "../formats/table-file.ts";
import { getFieldKind, isStudentNameHeader, ROLE_FIELDS } from "../fields/fields.ts";
import { type Binding, type Bindings, getBoundColumns, type FilePlan } from "../layouts/recognise.ts";
import {
  type Cells,
  isEmptyAt,
  canContainEmpty,
  type RecordBatch,
  filterRowIndexes,
  selectRows,
  getTextAt,
} from "./record-batch.ts";
import { resolveEmptyGrades } from "./empty-grades.ts";
import { getReasonCode } from "./reasons.ts";

export interface RawFile {
  readonly name: string;
  /** Its index in `Panel.files`. */
  readonly index: number;
  readonly plan: FilePlan;
  readonly blocks: readonly RawBlock[];
  readonly context: ColumnContext;
}

interface BoundColumn extends ParsedColumn {
  readonly field: string;
  readonly binding: Binding;
  readonly raw: RawColumn;
}

/** Required columns that a usable row may leave empty. `resolveEmptyGrades` decides on `grade`. */
const NULLABLE_REQUIRED_FIELDS = ["score", "grade", "estimate", "title", "teacher_last_name"];
/** A row without these cannot be counted under any test, so it cannot even be set aside. */
const TEST_KEY_FIELDS = ["year", "subject"];

/** An explicit "no" in one of these sets the row aside. An empty cell does not. */
const STATUS_FIELDS = [
  ["instructor_enrollment_status", "not enrolled with the teacher"],
  ["valid", "marked invalid"],
] as const;

/** Parses the cells of `file` into record batches. Throws at the first cell that cannot be parsed. */
export function parseRecords(file: RawFile): RecordBatch[] {
  const batches = parseBatches(file);
  return file.plan.role === "scores" ? resolveEmptyGrades(batches) : batches;
}

function parseBatches(file: RawFile): RecordBatch[] {
  const common = bindColumns(file, file.plan.common);
  if (file.plan.repeats.length === 0) {
    return file.blocks.map((block, i) => buildBatch(file, block, common[i]));
  }
  return file.plan.repeats.flatMap((bindings) =>
    bindColumns(file, bindings).map((selected, i) => {
      const block = file.blocks[i];
      const shared = common[i].filter(({ field }) => !bindings.has(field));
      const sourceColumns = selected.filter(({ binding }) => typeof binding === "number");
      const hasAnyValue = (row: number): boolean =>
        sourceColumns.some(({ cells, errors, raw }) => !isEmptyAt(cells, row) || errors.has(raw.codes[row]));
      const batch = buildBatch(file, block, [...shared, ...selected], hasAnyValue);
      return selectRows(batch, filterRowIndexes(block.line.length, hasAnyValue));
    }),
  );
}

/** For each block, its columns. */
function bindColumns({ plan, blocks, context }: RawFile, bindings: Bindings): BoundColumn[][] {
  const positions = getBoundColumns(plan);
  const byField = [...bindings].map(([field, binding]) => {
    const rawColumns = blocks.map(({ line, columns }) =>
      typeof binding === "number"
        ? columns[positions.indexOf(binding)]
        : { codes: new Uint8Array(line.length), texts: [binding] },
    );
    const selected = plan.recodes.filter((recode) => recode.field === field);
    const translation = new Map(selected.map(({ from, to }) => [from.trim().toLowerCase(), to.trim()]));
    const parsed = parseColumn(getFieldKind(field), rawColumns, context, translation);
    return parsed.map((column, i) => ({ ...column, field, binding, raw: rawColumns[i] }));
  });
  return blocks.map((_, i) => byField.map((columns) => columns[i]));
}

function buildBatch(
  file: RawFile,
  { line }: RawBlock,
  bound: readonly BoundColumn[],
  isRecord: (row: number) => boolean = () => true,
): RecordBatch {
  const columns = new Map(bound.map(({ field, cells }) => [field, cells]));
  const setAside = new Uint8Array(line.length);
  for (const [field, reason] of STATUS_FIELDS) {
    const status = columns.get(field);
    if (status === undefined) continue;
    const code = getReasonCode(reason);
    for (let row = 0; row < line.length; row++) if (getTextAt(status, row) === "no") setAside[row] = code;
    columns.delete(field);
  }
  throwOnFirstCellError(file, line, bound, setAside, isRecord);
  for (const field of ROLE_FIELDS[file.plan.role].required) {
    const cells = columns.get(field) as Cells;
    if (NULLABLE_REQUIRED_FIELDS.includes(field) || !canContainEmpty(cells)) continue;
    const incomplete = getReasonCode("incomplete row");
    for (let row = 0; row < line.length; row++) {
      if (setAside[row] === USABLE && isEmptyAt(cells, row)) setAside[row] = incomplete;
    }
  }
  return { file: file.index, line, setAside, columns };
}

function throwOnFirstCellError(
  { name, plan }: RawFile,
  line: Uint32Array,
  bound: readonly BoundColumn[],
  setAside: Uint8Array,
  isRecord: (row: number) => boolean,
): void {
  const isTestKey = ({ field }: BoundColumn): boolean =>
    TEST_KEY_FIELDS.includes(field) && ROLE_FIELDS[plan.role].required.includes(field);
  const candidates = bound.filter(
    (column) => column.errors.size > 0 || (isTestKey(column) && canContainEmpty(column.cells)),
  );
  for (let row = 0; candidates.length > 0 && row < line.length; row++) {
    for (const candidate of candidates) {
      const { field, binding, raw, cells, errors } = candidate;
      const cellError = errors.get(raw.codes[row]);
      const isFatal = isTestKey(candidate)
        ? isEmptyAt(cells, row)
        : cellError !== undefined && setAside[row] === USABLE;
      if (!isFatal || !isRecord(row)) continue;
      const column = typeof binding === "number" ? plan.header.cells[binding] : field;
      const value = quoteCell(raw.texts[raw.codes[row]], plan.header.cells.some(isStudentNameHeader));
      const cause = cellError
        ? `${value} ${cellError.cause}`
        : `the cell is empty, but every row needs a ${field}. Remove any rows of totals or notes.`;
      throw createFileError({ file: name, line: line[row], column }, cause);
    }
  }
}
