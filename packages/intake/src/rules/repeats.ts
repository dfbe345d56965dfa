import { USABLE } from "@chalkline/estimation/internal";
import { getReasonCode } from "../assemble/reasons.ts";
import {
  createContentComparator,
  reorderRows,
  createRowRange,
  type RowComparator,
  type Table,
} from "../assemble/table.ts";

/** Rows from `start` up to, but without, `end` that share their table's key. */
export type DuplicateKeyRange = readonly [start: number, end: number];

export function listUsableRows({ setAside }: Table, [start, end]: DuplicateKeyRange): number[] {
  return createRowRange(start, end).filter((row) => setAside[row] === USABLE);
}

/** Usable rows first, then by content, so that the result does not depend on the row order of the files. */
export function sortDuplicateRanges(table: Table, duplicateRanges: readonly DuplicateKeyRange[]): void {
  const { setAside, file, line } = table;
  const compareContent = createContentComparator(table);
  const compareRows: RowComparator = (a, b) =>
    setAside[a] - setAside[b] || compareContent(a, b) || file[a] - file[b] || line[a] - line[b];
  for (const [start, end] of duplicateRanges)
    reorderRows(table, start, createRowRange(start, end).sort(compareRows));
}

/** Keeps the first of identical rows. Call `sortDuplicateRanges` first. */
export function setAsideRepeats(table: Table, duplicateRanges: readonly DuplicateKeyRange[]): void {
  const compareContent = createContentComparator(table);
  const repeated = getReasonCode("repeated row");
  for (const range of duplicateRanges) {
    listUsableRows(table, range).forEach((row, i, rows) => {
      if (i > 0 && compareContent(row, rows[i - 1]) === 0) table.setAside[row] = repeated;
    });
  }
}

/** Nothing says which of two rows about one unit and year is right, so neither is used. */
export function setAsideDisagreements(table: Table, duplicateRanges: readonly DuplicateKeyRange[]): void {
  for (const range of duplicateRanges) {
    const rows = listUsableRows(table, range);
    if (rows.length > 1) for (const row of rows) table.setAside[row] = getReasonCode("conflicting rows");
  }
}
