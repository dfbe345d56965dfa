import { MISSING } from "@chalkline/estimation/internal";
import { forEachDuplicateKeyRange, createRowRange, type Table, type Values } from "../assemble/table.ts";
import { CorrectionHistory } from "../corrections/history.ts";

export interface AdditionContext {
  readonly files: readonly string[];
  /** Files from this index on are the added ones. */
  readonly storedFileCount: number;
  /** Whether an added record replaces a stored one that differs. Otherwise the import is rejected. */
  readonly replace: boolean;
}

/** The fields that an added file cannot omit, even where it has no value in them. */
const MEASURE_FIELDS = ["score", "estimate"];

/** The state of comparing one table's added rows with its stored rows. */
export class Comparison {
  readonly history: CorrectionHistory;
  /** 1 for each row that the new version omits. */
  readonly isDropped: Uint8Array;
  /** Counts of records that both the dataset and the added files have. */
  readonly counts = { identical: 0, different: 0, overridden: 0 };
  /** The first added row of a record that differs, or MISSING. */
  firstDifferentRow: number = MISSING;
  readonly differentFields = new Set<string>();
  /** Fields that were not compared, since only the added file has them. */
  readonly ignoredFields = new Set<string>();
  /** By file index: the fields in which the file has any value. */
  private readonly fieldsByFile: Set<string>[];
  private readonly sharedFieldsByFiles = new Map<number, [string, Values][]>();

  constructor(
    readonly table: Table,
    readonly context: AdditionContext,
  ) {
    this.history = new CorrectionHistory(table, context.files);
    this.isDropped = new Uint8Array(table.length);
    this.fieldsByFile = context.files.map(() => new Set<string>());
    for (const [field, values] of table.columns) {
      if (/^(?:teacher|school)_name$/.test(field)) continue;
      const hasValue = new Uint8Array(context.files.length).fill(Number(MEASURE_FIELDS.includes(field)));
      const isNumeric = values instanceof Float64Array;
      for (let row = 0; row < table.length; row++)
        if (isNumeric ? !Number.isNaN(values[row]) : values[row] !== MISSING) hasValue[table.file[row]] = 1;
      hasValue.forEach((flag, file) => flag && this.fieldsByFile[file].add(field));
    }
  }

  isStored(row: number): boolean {
    return this.table.file[row] < this.context.storedFileCount;
  }

  /** Visits each key that has both stored and added rows. */
  forEachSharedRecord(keys: readonly string[], visit: (stored: number[], added: number[]) => void): void {
    forEachDuplicateKeyRange(this.table, keys, (start, end) => {
      const rows = createRowRange(start, end);
      const stored = rows.filter((row) => this.isStored(row));
      if (stored.length === 0 || stored.length === rows.length) return;
      visit(
        stored,
        rows.filter((row) => !this.isStored(row)),
      );
    });
  }

  hasField(row: number, field: string): boolean {
    return this.fieldsByFile[this.table.file[row]].has(field);
  }

  /** The columns to compare: those of the added row's file, which the stored row's must share unless replacing. */
  getSharedColumns(storedRow: number, addedRow: number): [field: string, values: Values][] {
    const { file, columns } = this.table;
    const key = file[storedRow] * this.context.files.length + file[addedRow];
    return this.sharedFieldsByFiles.getOrInsertComputed(key, () =>
      [...columns].filter(([field]) => {
        if (!this.hasField(addedRow, field)) return false;
        if (this.context.replace || this.hasField(storedRow, field)) return true;
        if (!this.history.isCorrection(storedRow)) this.ignoredFields.add(field);
        return false;
      }),
    );
  }

  recordDifference(addedRow: number): void {
    if (this.counts.different++ === 0) this.firstDifferentRow = addedRow;
  }

  dropRows(rows: readonly number[]): void {
    for (const row of rows) this.isDropped[row] = 1;
  }
}
