import { MISSING, NO_GRADE, USABLE } from "@chalkline/estimation/internal";
import { getReasonCode } from "../assemble/reasons.ts";
import {
  createRowRange,
  forEachDuplicateKeyRange,
  getColumn,
  getLabels,
  type Table,
} from "../assemble/table.ts";

const TOTAL_UNIT =
  /^(?:[^:]*:)?(?:(?:grand |state |district )?totals?|all(?: (?:schools|teachers|districts))?|state(?:wide)?|overall)$/i;

/** Sets aside ratings that repeat others: a row with no grade beside the unit's graded rows, and a row for all units. */
export function setAsideTotalRows(ratings: Table): void {
  const { setAside } = ratings;
  const total = getReasonCode("total row");
  const [unit, estimate] = ["unit_id", "estimate"].map((field) => getColumn(ratings, field));
  const isTotalUnit = getLabels(ratings, "unit_id").map((id) => TOTAL_UNIT.test(id));
  for (let row = 0; row < ratings.length; row++)
    if (setAside[row] === USABLE && isTotalUnit[unit[row]]) setAside[row] = total;
  const grade = ratings.columns.get("grade");
  if (grade === undefined) return;
  const isGraded = (row: number): boolean => grade[row] !== MISSING && grade[row] !== NO_GRADE;
  forEachDuplicateKeyRange(ratings, ["unit_id", "subject", "year"], (start, end) => {
    const rows = createRowRange(start, end).filter((row) => setAside[row] === USABLE);
    if (!rows.some((row) => isGraded(row) && !Number.isNaN(estimate[row]))) return;
    for (const row of rows) if (!isGraded(row)) setAside[row] = total;
  });
}
