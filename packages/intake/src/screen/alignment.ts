import { ChalklineError, CORE_SUBJECTS, MISSING, USABLE } from "@chalkline/estimation/internal";
import { getColumn, getLabels, type Table, type Tables } from "../assemble/table.ts";
import { formatCountOf } from "../diagnostics/file-error.ts";
import { findZeroPaddedIdGroups } from "../quality/leading-zeros.ts";
import { createLookup, type JoinSide } from "../quality/matches.ts";
import type { IndexedScores } from "./score-table.ts";

const SAMPLED_LINKS = 20_000;
/** Cohorts differ in size, so a shifted roster must match this many more of its links. */
const MIN_GAIN = { share: 0.1, links: 10 };
const MIN_SHIFTED = { share: 0.8, pairs: 10 };

/** Throws if the roster's links, from `firstFile` on, match many more scores a year later or earlier. */
export function rejectShiftedRoster(scores: Table, roster: Table, firstFile: number): void {
  const [student, year, subject] = ["student_id", "year", "subject"].map((field) => getColumn(roster, field));
  const side = {
    ...scores,
    id: getColumn(scores, "student_id"),
    year: getColumn<Int16Array>(scores, "year"),
    subject: getColumn<Uint8Array>(scores, "subject"),
  } satisfies JoinSide;
  const hasScore = createLookup(side, getLabels(scores, "student_id").length);
  const offsets = [0, 1, -1];
  const matches = [0, 0, 0];
  let links = 0;
  for (let row = 0, stride = Math.ceil(roster.length / SAMPLED_LINKS); row < roster.length; row += stride) {
    if (roster.setAside[row] !== USABLE || roster.file[row] < firstFile) continue;
    const found = offsets.map((offset) => hasScore(student[row], year[row] + offset, subject[row]));
    // Links of students or subjects that were never tested say nothing about the year.
    if (found.includes(true)) links++;
    found.forEach((isFound, i) => (matches[i] += Number(isFound)));
  }
  const best = matches[1] >= matches[2] ? 1 : 2;
  if (matches[best] - matches[0] < Math.max(MIN_GAIN.links, MIN_GAIN.share * links)) return;
  const formatRate = (count: number): string => `${Math.round((100 * count) / links)}%`;
  throw new ChalklineError(
    "INVALID_INPUT",
    `The roster fits the scores better a year ${best === 1 ? "later" : "earlier"}: ${formatRate(matches[best])} of tested students' links then have a score, against ${formatRate(matches[0])} as written. ` +
      `A year is the one in which the school year ends. To move the roster, give --roster-year-offset ${offsets[best]}. If its years are right, give --roster-year-offset 0.`,
  );
}

/**
 * Throws if math and reading seem to number their years differently: one subject's scores end a year before the
 * other's, and in a shared year most students took it in the grade above. Pairs of stored scores are not counted.
 */
export function rejectShiftedSubject({ table, firstRows }: IndexedScores, firstFile: number): void {
  const [student, year, subject, grade] = ["student_id", "year", "subject", "grade"].map((field) =>
    getColumn(table, field),
  );
  const subjects = getLabels(table, "subject");
  const [earlier, later] = CORE_SUBJECTS.map((name) => {
    const code = subjects.indexOf(name);
    const lastYear = firstRows.reduce(
      (last, row) => (subject[row] === code ? Math.max(last, year[row]) : last),
      0,
    );
    return { name, code, lastYear };
  }).sort((a, b) => a.lastYear - b.lastYear);
  if (later.lastYear - earlier.lastYear !== 1) return;
  let pairCount = 0;
  let shiftedCount = 0;
  for (let row = 0, earlierRow = MISSING, laterRow = MISSING; row < table.length; row++) {
    if (subject[row] === earlier.code) earlierRow = row;
    else if (subject[row] === later.code) laterRow = row;
    else continue;
    if (student[earlierRow] !== student[laterRow] || year[earlierRow] !== year[laterRow]) continue;
    if (table.file[earlierRow] < firstFile && table.file[laterRow] < firstFile) continue;
    pairCount++;
    if (grade[earlierRow] === grade[laterRow] + 1) shiftedCount++;
  }
  if (shiftedCount < MIN_SHIFTED.pairs || shiftedCount < MIN_SHIFTED.share * pairCount) return;
  throw new ChalklineError(
    "INVALID_INPUT",
    `The ${earlier.name} scores seem to be dated a year too early, or the ${later.name} scores a year too late: ` +
      `${earlier.name} ends in ${earlier.lastYear} and ${later.name} in ${later.lastYear}, and in ${shiftedCount} of ${pairCount} pairs of scores of one student and year, ${earlier.name} is a grade above ${later.name}. ` +
      "A year is the one in which the school year ends. Correct the year column of one subject.",
  );
}

/** Throws if a unit's id has leading zeros in some years or files and lacks them in others. */
export function rejectSplitUnitIds(tables: Tables): void {
  const findings = (["teacher", "school", "unit"] as const).flatMap((unit) => {
    const count = countSplitIds([...tables.values()], `${unit}_id`);
    return count === 0 ? [] : formatCountOf(count, `${unit} id`);
  });
  if (findings.length === 0) return;
  throw new ChalklineError(
    "INVALID_INPUT",
    `Found ${findings.join(" and ")} with leading zeros in some years or files and without them in others, as in 0130 and 130, so their histories would split. ` +
      "If each pair is one id, give --leading-zeros ignore. If they are different, give --leading-zeros keep.",
  );
}

/** Spellings that stand side by side in every year of every table are different units. */
function countSplitIds(tables: readonly Table[], field: string): number {
  const withField = tables.filter(({ columns }) => columns.has(field));
  // A local id, `district:id`, is turned round so that its zeros lead.
  const groups = findZeroPaddedIdGroups(
    getLabels(withField[0], field).map((id) => id.replace(/^([^:]*):(.*)$/, "$2:$1")),
  );
  if (groups.size === 0) return 0;
  const occurrences = new Map([...groups.keys()].map((code) => [code, new Set<number>()]));
  withField.forEach((table, index) => {
    const [codes, year] = [field, "year"].map((name) => getColumn(table, name));
    for (let row = 0; row < table.length; row++)
      if (codes[row] !== MISSING) occurrences.get(codes[row])?.add(year[row] * withField.length + index);
  });
  const isSplit = (codes: readonly number[]): boolean => {
    const [first, ...others] = codes.map((code) => occurrences.get(code) ?? new Set<number>());
    return others.some((other) => other.symmetricDifference(first).size > 0);
  };
  return [...new Set(groups.values())].filter(isSplit).length;
}
