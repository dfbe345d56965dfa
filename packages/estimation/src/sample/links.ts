import { ChalklineError } from "../errors/index.ts";
import {
  MISSING,
  type Panel,
  type RosterTable,
  type ScoreTable,
  UNIT_KIND_DEFINITIONS,
  type UnitKind,
  USABLE,
} from "../panel/index.ts";
import type { Trace } from "../results/trace.ts";
import { gather, gatherCodes } from "../arrays/gather.ts";
import type { GrowthSample } from "./growth.ts";
import { ROW_STATUS, KEPT } from "./reasons.ts";
import type { ExclusionTracker } from "./exclusion-tracker.ts";

/** Pairs of a score and a unit. */
export interface Links {
  /** Rows of the score table. */
  readonly row: Int32Array;
  readonly unit: Int32Array;
  /** Rows of the roster, where it made the links. */
  readonly link?: Int32Array;
}

/** Links the sample's scores, and excludes those that lack the unit that the model needs. */
export function linkUnits(
  { panel, rows, tracker }: GrowthSample,
  unitKind: UnitKind,
  { soleTeachers }: { readonly soleTeachers: boolean },
  trace: Trace,
): Links {
  const all = listLinks(panel, unitKind, rows);
  if (UNIT_KIND_DEFINITIONS[unitKind].linkSource === "score") {
    // Intake sets aside a score without a school, so only a district can be missing.
    if (all.row.length === rows.length) return all;
    excludeUnlinked(rows, all.row, ROW_STATUS.noDistrict, false, tracker);
    tracker.record(trace, { name: "link-districts", description: "Kept the scores that name a district." });
    return all;
  }
  excludeUnlinked(rows, all.row, ROW_STATUS.noTeacher, soleTeachers, tracker);
  tracker.record(trace, {
    name: "link-teachers",
    description: soleTeachers
      ? "Kept the students who had exactly one teacher."
      : "Linked each student to their teachers, with each teacher's share.",
    details: { source: panel.roster ? "roster" : "score file" },
  });
  return soleTeachers && all.link ? selectLinks(all, findKeptIndexes(all.row, tracker)) : all;
}

function excludeUnlinked(
  rows: Int32Array,
  linked: Int32Array,
  unlinkedStatus: number,
  soleTeachers: boolean,
  tracker: ExclusionTracker,
): void {
  for (let i = 0, end = 0; i < rows.length; i++) {
    const first = end;
    while (end < linked.length && linked[end] === rows[i]) end++;
    if (end === first) tracker.set(rows[i], unlinkedStatus);
    else if (soleTeachers && end > first + 1) tracker.set(rows[i], ROW_STATUS.severalTeachers);
  }
}

function findKeptIndexes(rows: Int32Array, { rowStatuses: statuses, kept }: ExclusionTracker): Int32Array {
  const positions = new Int32Array(kept);
  for (let i = 0, count = 0; i < rows.length; i++) if (statuses[rows[i]] === KEPT) positions[count++] = i;
  return positions;
}

/** Every link of the given score rows, which must be in order. */
export function listLinks({ scores, roster }: Panel, unitKind: UnitKind, rows: Int32Array): Links {
  const { linkSource, getScoreUnits } = UNIT_KIND_DEFINITIONS[unitKind];
  if (linkSource === "roster" && roster) return joinRoster(scores, roster, rows);
  const units = getScoreUnits(scores);
  if (!units)
    throw new ChalklineError(
      "INSUFFICIENT_DATA",
      `Nothing links students to ${unitKind}s. Give ${linkSource === "roster" ? "a roster file, or " : ""}a ${unitKind}_id column in the score file.`,
    );
  const unit = gatherCodes(units, rows);
  if (!unit.includes(MISSING)) return { row: rows, unit };
  const linked = new Int32Array(rows.length);
  let count = 0;
  for (let i = 0; i < rows.length; i++) if (unit[i] !== MISSING) linked[count++] = i;
  return selectLinks({ row: rows, unit }, linked.subarray(0, count));
}

export function gatherShares({ roster }: Panel, { row, link }: Omit<Links, "unit">): Float64Array {
  return roster && link ? gather(roster.share, link) : new Float64Array(row.length).fill(1);
}

/** The class id of each link. It names a class only together with the teacher and the year. */
export function gatherClassCodes({ scores, roster }: Panel, { row, link }: Links): Int32Array {
  if (roster?.class && link) return gatherCodes(roster.class, link);
  return scores.class ? gatherCodes(scores.class, row) : new Int32Array(row.length);
}

function selectLinks({ row, unit, link }: Links, positions: Int32Array): Links {
  const pick = (codes: Int32Array): Int32Array => gatherCodes(codes, positions);
  return { row: pick(row), unit: pick(unit), link: link && pick(link) };
}

/** Negative where the roster row comes before the score row, in the order that both tables share. */
export function compareToScore(roster: RosterTable, link: number, scores: ScoreTable, row: number): number {
  return (
    roster.student[link] - scores.student[row] ||
    roster.year[link] - scores.year[row] ||
    roster.subject[link] - scores.subject[row]
  );
}

function joinRoster(scores: ScoreTable, roster: RosterTable, rows: Int32Array): Links {
  // Allocated for every roster row: memory pages that are never written are not committed.
  const row = new Int32Array(roster.length);
  const link = new Int32Array(roster.length);
  let count = 0;
  for (let i = 0, rosterRow = 0; i < rows.length && rosterRow < roster.length;) {
    const order = compareToScore(roster, rosterRow, scores, rows[i]);
    if (order === 0 && roster.setAside[rosterRow] === USABLE) {
      row[count] = rows[i];
      link[count++] = rosterRow;
    }
    if (order > 0) i++;
    else rosterRow++;
  }
  const found = link.subarray(0, count);
  return { row: row.subarray(0, count), unit: gatherCodes(roster.teacher, found), link: found };
}
