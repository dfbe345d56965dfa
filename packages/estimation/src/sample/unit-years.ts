import { MISSING, USABLE, type UnitYearTable } from "../panel/index.ts";
import { findLowerBound } from "../statistics/index.ts";

/** For each pair of a unit and a year, its usable row in the table, or MISSING. */
export function findUnitYearRows(
  table: UnitYearTable,
  units: ArrayLike<number>,
  years: ArrayLike<number>,
): Int32Array {
  return Int32Array.from(units, (unit, i) => {
    const compare = (row: number): number => table.unit[row] - unit || table.year[row] - years[i];
    let row = findLowerBound(table.length, (candidate) => compare(candidate) < 0);
    for (; row < table.length && compare(row) === 0; row++) if (table.setAside[row] === USABLE) return row;
    return MISSING;
  });
}
