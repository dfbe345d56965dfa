import { MISSING, UNIT_KIND_DEFINITIONS, type UnitKind, USABLE } from "../../panel/index.ts";
import { compareToScore, ROW_STATUS, KEPT } from "../../sample/index.ts";
import { findLowerBound } from "../../statistics/index.ts";
import type { ExplainedSample } from "./source.ts";

/** `row` is MISSING for a roster link without a score row, and `link` for a link made by the score file. */
export type LinkVisitor = (unit: number, row: number, link: number, status: number) => void;

/** Visits every link of the sample's subject, counted or not, with its row status. */
export function visitLinks(
  sample: ExplainedSample,
  unitKind: UnitKind,
  onlyUnit: number | undefined,
  visit: LinkVisitor,
): void {
  const { panel, subjectCode, tracker } = sample;
  const { scores, roster } = panel;
  const { linkSource, getScoreUnits } = UNIT_KIND_DEFINITIONS[unitKind];
  if (linkSource === "score" || !roster) {
    const units = getScoreUnits(scores) ?? new Int32Array();
    for (
      let row = findNextUnitRow(units, onlyUnit, 0);
      row >= 0;
      row = findNextUnitRow(units, onlyUnit, row + 1)
    )
      if (scores.subject[row] === subjectCode) visit(units[row], row, MISSING, tracker.rowStatuses[row]);
    return;
  }
  let candidate = 0;
  for (
    let link = findNextUnitRow(roster.teacher, onlyUnit, 0);
    link >= 0;
    link = findNextUnitRow(roster.teacher, onlyUnit, link + 1)
  ) {
    if (roster.subject[link] !== subjectCode) continue;
    // One unit's links are sparse, so binary search finds each score row; for all units a merge scan does.
    if (onlyUnit !== undefined)
      candidate = findLowerBound(scores.length, (index) => compareToScore(roster, link, scores, index) > 0);
    while (candidate < scores.length && compareToScore(roster, link, scores, candidate) > 0) candidate++;
    const found = candidate < scores.length && compareToScore(roster, link, scores, candidate) === 0;
    const row = found ? candidate : MISSING;
    let status: number = roster.setAside[link];
    if (status === USABLE) status = tracker.linkStatuses[link];
    if (status === KEPT) status = found ? tracker.rowStatuses[row] : ROW_STATUS.noScore;
    visit(roster.teacher[link], row, link, status);
  }
}

/** The next row of this unit, or of any unit; −1 after the last. */
function findNextUnitRow(units: Int32Array, onlyUnit: number | undefined, from: number): number {
  if (onlyUnit !== undefined) return units.indexOf(onlyUnit, from);
  while (from < units.length && units[from] === MISSING) from++;
  return from < units.length ? from : -1;
}
