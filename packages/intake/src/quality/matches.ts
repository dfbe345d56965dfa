import {
  isPriorTermSubject,
  MISSING,
  type Panel,
  type SourcedRows,
  sum,
  type UnitYearTable,
  USABLE,
} from "@chalkline/estimation/internal";
import { formatCountOf } from "../diagnostics/file-error.ts";
import { findZeroPaddedIdGroups, type ZeroPaddedIdGroups } from "./leading-zeros.ts";
import type { MatchRate, TestQuality } from "./schema.ts";

/** One side of a join on an id, a year and perhaps a subject. */
export interface JoinSide extends SourcedRows {
  readonly id: Int32Array;
  readonly year: Int16Array;
  readonly subject?: Uint8Array;
}

interface Join {
  readonly name: string;
  readonly description: string;
  readonly from: JoinSide;
  /** Ordered by id, year and subject. */
  readonly to: JoinSide;
  readonly ids: readonly string[];
  /** By subject code: rows of `from` that need no match. */
  readonly isExempt?: readonly boolean[];
}

function listJoins({ scores, roster, teacherYears, schoolYears, ids }: Panel): Join[] {
  const joins: Join[] = [];
  const tested = { ...scores, id: scores.student };
  const buildUnitSide = (table: UnitYearTable): JoinSide => ({ ...table, id: table.unit });
  if (roster !== undefined) {
    const linked = { ...roster, id: roster.student };
    joins.push(
      {
        name: "scores-in-roster",
        description: "Scores with a teacher in the roster",
        from: tested,
        to: linked,
        isExempt: ids.subjects.map(isPriorTermSubject),
        ids: ids.students,
      },
      {
        name: "roster-in-scores",
        description: "Roster links with a row in the scores",
        from: linked,
        to: tested,
        ids: ids.students,
      },
    );
  }
  const links = roster ?? scores;
  if (teacherYears !== undefined && links.teacher !== undefined) {
    const description = "Links whose teacher is in the teacher file for that year";
    const from = { ...links, id: links.teacher };
    joins.push({
      name: "links-in-teachers",
      description,
      from,
      to: buildUnitSide(teacherYears),
      ids: ids.teachers,
    });
  }
  if (schoolYears !== undefined) {
    const description = "Scores whose school is in the school file for that year";
    const from = { ...scores, id: scores.school };
    joins.push({
      name: "scores-in-schools",
      description,
      from,
      to: buildUnitSide(schoolYears),
      ids: ids.schools,
    });
  }
  return joins;
}

type Lookup = (id: number, year: number, subject: number) => boolean;

/** Whether a side has a usable row with a key: a binary search among the id's own rows. */
export function createLookup({ length, id, year, subject, setAside }: JoinSide, idCount: number): Lookup {
  const starts = new Int32Array(idCount + 1);
  for (let code = 0, row = 0; code <= idCount; code++) {
    while (row < length && id[row] < code) row++;
    starts[code] = row;
  }
  return (code, targetYear, targetSubject) => {
    const compareRow = (row: number): number =>
      year[row] - targetYear || (subject ? subject[row] - targetSubject : 0);
    const end = starts[code + 1];
    let low = starts[code];
    for (let high = end; low < high;) {
      const middle = (low + high) >>> 1;
      if (compareRow(middle) < 0) low = middle + 1;
      else high = middle;
    }
    for (; low < end && compareRow(low) === 0; low++) if (setAside[low] === USABLE) return true;
    return false;
  };
}

function matchBetweenFiles({ name, description, from, to, ids, isExempt }: Join): MatchRate {
  const has = createLookup(to, ids.length);
  const idGroups = findZeroPaddedIdGroups(ids);
  const counts = { rows: 0, matched: 0, leadingZeros: 0 };
  for (let row = 0; row < from.length; row++) {
    if (from.setAside[row] !== USABLE || from.id[row] === MISSING) continue;
    const year = from.year[row];
    const subject = from.subject?.[row] ?? 0;
    if (isExempt?.[subject]) continue;
    counts.rows++;
    if (has(from.id[row], year, subject)) counts.matched++;
    else if (idGroups.get(from.id[row])?.some((variant) => has(variant, year, subject)))
      counts.leadingZeros++;
  }
  return { name, description, year: null, ...counts, rate: counts.matched / (counts.rows || 1) };
}

/** By year: scores with no prior-year match, whose id appears that year with other leading zeros. */
function countZeroPaddingMismatches(
  { scores, ids }: Panel,
  idGroups: ZeroPaddedIdGroups,
): Map<number, number> {
  const mismatches = new Map<number, number>();
  if (idGroups.size === 0) return mismatches;
  const { student, year, subject, setAside } = scores;
  const has = createLookup({ ...scores, id: student }, ids.students.length);
  for (let row = 0; row < scores.length; row++) {
    if (setAside[row] !== USABLE || has(student[row], year[row] - 1, subject[row])) continue;
    const isPriorYearVariant = (variant: number): boolean =>
      has(variant, year[row] - 1, subject[row]) && !has(variant, year[row], subject[row]);
    if (idGroups.get(student[row])?.some(isPriorYearVariant))
      mismatches.set(year[row], (mismatches.get(year[row]) ?? 0) + 1);
  }
  return mismatches;
}

export function computeMatchRates(panel: Panel, tests: readonly TestQuality[]): MatchRate[] {
  const mismatches = countZeroPaddingMismatches(panel, findZeroPaddedIdGroups(panel.ids.students));
  const withPriorTest = tests.filter(({ withPriorScore }) => withPriorScore !== null);
  const testsByYear = Map.groupBy(withPriorTest, ({ year }) => year);
  const betweenYears = [...testsByYear].map(([year, yearTests]) => {
    const rows = sum(yearTests.map(({ scored }) => scored));
    const matched = sum(yearTests.map(({ withPriorScore }) => withPriorScore ?? 0));
    const description = `Scores of ${year} whose student has one in ${year - 1}`;
    const leadingZeros = mismatches.get(year) ?? 0;
    return {
      name: "scores-in-prior-year",
      description,
      year,
      rows,
      matched,
      rate: matched / (rows || 1),
      leadingZeros,
    };
  });
  return [...listJoins(panel).map(matchBetweenFiles), ...betweenYears];
}

/** Costs next to nothing unless some ids differ only in leading zeros. */
export function collectLeadingZeroWarnings(panel: Panel): string[] {
  const betweenFiles = listJoins(panel)
    .filter(({ ids }) => findZeroPaddedIdGroups(ids).size > 0)
    .map(matchBetweenFiles);
  const betweenYears = [...countZeroPaddingMismatches(panel, findZeroPaddedIdGroups(panel.ids.students))]
    .sort(([a], [b]) => a - b)
    .map(([year, leadingZeros]) => ({
      description: `Scores of ${year} with one in ${year - 1}`,
      leadingZeros,
    }));
  return [...betweenFiles, ...betweenYears]
    .filter(({ leadingZeros }) => leadingZeros > 0)
    .map(
      ({ description, leadingZeros }) =>
        `${description}: ${formatCountOf(leadingZeros, "more row")} would match but for leading zeros, as in 0010 and 10. ` +
        "Such ids count as different. Export the files again with ids as text, or give --leading-zeros ignore.",
    );
}
