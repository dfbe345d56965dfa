import { type Column, MISSING } from "./column.ts";
import { type Panel, USABLE } from "./panel.ts";

const MIN_IDENTIFIED_PEOPLE = 10;
/** A text column whose every value is one person's needs only this many. */
const MIN_PEOPLE_IF_ALL_UNIQUE = 3;
const MIN_UNIQUE_SHARE = { factor: 0.5, numeric: 0.95 };
/** A value or a person is counted as one-to-one if this share of its rows agree. */
const MIN_AGREEMENT = 0.9;

interface Tally {
  /** The majority candidate, by Boyer and Moore's vote. */
  candidate: number;
  lead: number;
  rowCount: number;
}

/** Calls `visit` with each row of the column and one of its people. */
type RowVisitor = (visit: (row: number, person: number) => void) => void;

function addVote(tallies: Map<number, Tally>, key: number, candidate: number): void {
  const tally = tallies.get(key) ?? { candidate, lead: 0, rowCount: 0 };
  if (tally.rowCount++ === 0) tallies.set(key, tally);
  if (tally.lead === 0) tally.candidate = candidate;
  tally.lead += tally.candidate === candidate ? 1 : -1;
}

const isUnanimous = ({ lead, rowCount }: Tally, agreement: number): boolean =>
  lead >= (2 * agreement - 1) * rowCount;

/**
 * Whether most people have a value that nobody else has. The most frequent text is ignored, as it may be a
 * placeholder. Numbers must also be whole and constant within a person, which measurements are not.
 */
function isOneToOne(column: Column, visitRows: RowVisitor, agreement: number): boolean {
  const isText = column.kind === "factor";
  const cells = isText ? column.codes : column.values;
  if (!isText && cells.some((value) => value % 1 !== 0 && !Number.isNaN(value))) return false;
  const [byValue, byPerson] = [new Map<number, Tally>(), new Map<number, Tally>()];
  visitRows((row, person) => {
    const value = cells[row];
    if (person === MISSING || (isText ? value === MISSING : Number.isNaN(value))) return;
    addVote(byValue, value, person);
    addVote(byPerson, person, value);
  });
  const holderCounts = new Map<number, number>();
  let identifiedCount = 0;
  for (const tally of byPerson.values()) {
    holderCounts.set(tally.candidate, (holderCounts.get(tally.candidate) ?? 0) + 1);
    const isConstant = isText || isUnanimous(tally, agreement);
    if (isConstant && isUnanimous(byValue.get(tally.candidate) as Tally, agreement)) identifiedCount++;
  }
  if (isText && identifiedCount === byPerson.size) return identifiedCount >= MIN_PEOPLE_IF_ALL_UNIQUE;
  const placeholderCount = holderCounts.values().reduce((max, count) => Math.max(max, count), 0);
  const requiredCount = MIN_UNIQUE_SHARE[column.kind] * (byPerson.size - placeholderCount);
  return identifiedCount >= Math.max(MIN_IDENTIFIED_PEOPLE, requiredCount);
}

function createTeacherVisitor({ scores, roster }: Panel): RowVisitor {
  if (!roster) return (visit) => scores.teacher?.forEach((teacher, row) => visit(row, teacher));
  return (visit) => {
    // Both tables are ordered by student, year and subject.
    const compare = (link: number, row: number): number =>
      roster.student[link] - scores.student[row] ||
      roster.year[link] - scores.year[row] ||
      roster.subject[link] - scores.subject[row];
    for (let row = 0, link = 0; row < scores.length; row++) {
      while (link < roster.length && compare(link, row) < 0) link++;
      if (
        link < roster.length &&
        compare(link, row) === 0 &&
        roster.setAside[link] === USABLE &&
        roster.share[link] > 0.5
      )
        visit(row, roster.teacher[link]);
    }
  };
}

/** Whether the values of the score file's column `name` single out students, or their teachers. */
function isIdentifyingScoreColumn(panel: Panel, name: string): boolean {
  const { attributes, student } = panel.scores;
  const column = attributes.get(name);
  if (!column || (column.kind === "factor" && column.labels.length < MIN_PEOPLE_IF_ALL_UNIQUE)) return false;
  return (
    isOneToOne(column, (visit) => student.forEach((person, row) => visit(row, person)), 1) ||
    isOneToOne(column, createTeacherVisitor(panel), MIN_AGREEMENT)
  );
}

/** Whether the values of the teacher file's column `name` single out teachers. */
function isIdentifyingTeacherColumn({ teacherYears }: Panel, name: string): boolean {
  const column = teacherYears?.attributes.get(name);
  // Years of service can all differ among a few teachers.
  if (!teacherYears || !column || (column.kind === "numeric" && name.endsWith("experience"))) return false;
  return isOneToOne(column, (visit) => teacherYears.unit.forEach((person, row) => visit(row, person)), 1);
}

/** Whether `name`, as a setting or a formula spells it, is a kept column that acts as an id of people. */
export function isIdentifyingColumn(panel: Panel, name: string): boolean {
  return (
    isIdentifyingScoreColumn(panel, name) ||
    isIdentifyingTeacherColumn(panel, name) ||
    isIdentifyingTeacherColumn(panel, name.replace(/^teacher_/, ""))
  );
}

/** `panel` without its identifying columns, except those in `retainedNames`. */
export function dropIdentifyingColumns(panel: Panel, retainedNames: readonly string[]): Panel {
  const filterColumns = <Table extends { attributes: ReadonlyMap<string, Column> }>(
    table: Table,
    isIdentifying: typeof isIdentifyingScoreColumn,
  ): Table => ({
    ...table,
    attributes: new Map(
      [...table.attributes].filter(([name]) => retainedNames.includes(name) || !isIdentifying(panel, name)),
    ),
  });
  return {
    ...panel,
    scores: filterColumns(panel.scores, isIdentifyingScoreColumn),
    teacherYears: panel.teacherYears && filterColumns(panel.teacherYears, isIdentifyingTeacherColumn),
  };
}
