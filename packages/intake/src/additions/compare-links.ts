import { sum, USABLE } from "@chalkline/estimation/internal";
import { forEachDuplicateKeyRange, getColumn, SORT_KEYS, type Table } from "../assemble/table.ts";
import { CORRECTED } from "../corrections/history.ts";
import { type DuplicateKeyRange, setAsideRepeats, sortDuplicateRanges } from "../rules/repeats.ts";
import { fillShares, joinRepeatedLinks, scaleShares } from "../rules/shares.ts";
import type { Comparison } from "./comparison.ts";

const SHARE_TOLERANCE = 1e-9;

/** Compares each student's links in a year and subject as a whole. Links that corrections set always stay. */
export function compareLinks(comparison: Comparison): void {
  const normalised = normaliseAddedLinks(comparison);
  comparison.forEachSharedRecord(SORT_KEYS.scores, (stored, added) =>
    compareRecord(comparison, normalised, stored, added),
  );
}

/** A view of the roster in which only added links are usable, joined and scaled as the stored ones have been. */
function normaliseAddedLinks(comparison: Comparison): Table {
  const { table } = comparison;
  const ranges: DuplicateKeyRange[] = [];
  forEachDuplicateKeyRange(table, SORT_KEYS.roster, (start, end) => ranges.push([start, end]));
  sortDuplicateRanges(table, ranges);
  if (!table.columns.has("share")) fillShares(table);
  // Links that were taken from stored scores have no share yet.
  const share = getColumn<Float64Array>(table, "share");
  for (let row = 0; row < table.length; row++) if (Number.isNaN(share[row])) share[row] = 1;
  const view = {
    ...table,
    setAside: table.setAside.map((reason, row) => (comparison.isStored(row) ? CORRECTED : reason)),
    columns: new Map(table.columns).set("share", share.slice()),
  };
  setAsideRepeats(view, ranges);
  fillShares(view);
  joinRepeatedLinks(view, ranges);
  scaleShares(view);
  return view;
}

function compareRecord(comparison: Comparison, normalised: Table, stored: number[], added: number[]): void {
  const { table, history, counts } = comparison;
  const [teacher, share] = [getColumn(table, "teacher_id"), getColumn(table, "share")];
  const addedShare = getColumn(normalised, "share");
  const sumShares = (shares: ArrayLike<number>, rows: readonly number[]): number =>
    sum(rows.map((row) => shares[row]));
  const overrides = history.getLinkOverrides(stored);
  const storedLinks = stored.filter((row) => table.setAside[row] === USABLE);
  const addedLinks = added.filter((row) => normalised.setAside[row] === USABLE);
  const findDifference = (oldLinks: number[], newLinks: number[], scale: number): string | undefined => {
    if (
      oldLinks.length !== newLinks.length ||
      oldLinks.some((row, i) => teacher[row] !== teacher[newLinks[i]])
    )
      return "teacher_id";
    const isShareEqual = (row: number, i: number): boolean =>
      Math.abs(share[row] - scale * addedShare[newLinks[i]]) < SHARE_TOLERANCE;
    return oldLinks.every(isShareEqual) ? undefined : "share";
  };
  if (overrides.teachers.size > 0 && findDifference(storedLinks, addedLinks, 1) !== undefined)
    counts.overridden++;

  // The added links divide what the corrected ones leave.
  const remainder = 1 - sumShares(share, overrides.links);
  const oldLinks = storedLinks.filter((row) => !history.isCorrection(row));
  const newLinks = addedLinks.filter(
    (row) => remainder > SHARE_TOLERANCE && !overrides.teachers.has(teacher[row]),
  );
  const scale = Math.min(1, remainder / sumShares(addedShare, newLinks));
  // A correction that added a teacher scaled the other links down, so then only their proportions are compared.
  const revisions = history.listRevisions(stored);
  const hasAddedTeacher = 2 * revisions.filter((row) => history.isCorrection(row)).length > revisions.length;
  const comparedScale = hasAddedTeacher
    ? sumShares(share, oldLinks) / sumShares(addedShare, newLinks)
    : scale;
  const difference =
    findDifference(oldLinks, newLinks, comparedScale) ?? findClassDifference(comparison, oldLinks, newLinks);
  if (difference === undefined) {
    const knownTeachers = new Set(stored.map((row) => teacher[row]));
    comparison.dropRows(
      added.filter((row) => table.setAside[row] === USABLE || knownTeachers.has(teacher[row])),
    );
    counts.identical++;
    return;
  }
  comparison.recordDifference(added[0]);
  comparison.differentFields.add(difference);
  comparison.dropRows(stored.filter((row) => !history.includes(row)));
  const classes = table.columns.get("class_id");
  for (const row of newLinks) {
    const oldLink = oldLinks.find((link) => teacher[link] === teacher[row]);
    if (classes && oldLink !== undefined && !comparison.hasField(row, "class_id"))
      classes[row] = classes[oldLink];
  }
  if (overrides.teachers.size === 0) return;
  comparison.dropRows(added.filter((row) => !newLinks.includes(row)));
  for (const row of newLinks) share[row] = scale * addedShare[row];
}

function findClassDifference(
  comparison: Comparison,
  oldLinks: number[],
  newLinks: number[],
): string | undefined {
  const isDifferent = oldLinks.some((row, i) =>
    comparison
      .getSharedColumns(row, newLinks[i])
      .some(([field, values]) => field === "class_id" && values[row] !== values[newLinks[i]]),
  );
  return isDifferent ? "class_id" : undefined;
}
