import {
  ChalklineError,
  formatTestLabel,
  type Panel,
  toNullableGrade,
  USABLE,
} from "@chalkline/estimation/internal";
import {
  correctPanel,
  type Correction as RowCorrection,
  normaliseSubjectList,
} from "@chalkline/intake/internal";
import { listStudentLinks, listStudentRows, type StudentRow } from "./student-rows.ts";

/** A corrected score may lie this share of the test's observed range beyond either end of it. */
const RANGE_MARGIN = 0.25;

function createError(message: string): ChalklineError {
  return new ChalklineError("INVALID_INPUT", message);
}

function isAbout({ ids }: Panel, change: RowCorrection): (row: StudentRow) => boolean {
  return ({ year, subject }) =>
    year === change.year && subject === normaliseSubjectList(change.subject, ids.subjects);
}

function findScoreRow(panel: Panel, change: RowCorrection): StudentRow | undefined {
  return listStudentRows(panel, panel.scores, change.studentId, true).find(isAbout(panel, change));
}

/** What a correction would replace: the student's score, or `teacherId`'s share of them. Null if there is none. */
export function findPresentValue(panel: Panel, change: RowCorrection): number | null {
  if (change.kind !== "score") {
    const links = listStudentLinks(panel, "teacher", change.studentId).filter(isAbout(panel, change));
    return links.find(({ unitId }) => unitId === change.teacherId)?.share ?? null;
  }
  const row = listStudentRows(panel, panel.scores, change.studentId).find(isAbout(panel, change))?.row;
  return row === undefined || Number.isNaN(panel.scores.score[row]) ? null : panel.scores.score[row];
}

function checkScoreRange({ scores }: Panel, { row, subject, year }: StudentRow, score: number): void {
  let [lowest, highest] = [Infinity, -Infinity];
  for (let other = 0; other < scores.length; other++) {
    if (scores.year[other] !== year || scores.setAside[other] !== USABLE) continue;
    if (scores.subject[other] !== scores.subject[row] || scores.grade[other] !== scores.grade[row]) continue;
    if (scores.score[other] < lowest) lowest = scores.score[other];
    if (scores.score[other] > highest) highest = scores.score[other];
  }
  const margin = RANGE_MARGIN * (highest - lowest);
  if (lowest >= highest || (score >= lowest - margin && score <= highest + margin)) return;
  // The ends are two students' scores, so the message rounds them outward.
  const step = 10 ** Math.floor(Math.log10(highest - lowest) - 1);
  const range = `${+(Math.floor(lowest / step) * step).toPrecision(12)} to ${+(Math.ceil(highest / step) * step).toPrecision(12)}`;
  const test = formatTestLabel(subject, toNullableGrade(scores.grade[row]), year);
  throw createError(
    `A score of ${score} is off the scale of that test (${test}), whose scores run from about ${range}.`,
  );
}

/**
 * Throws unless `change` can be made to `panel` and changes something.
 * @param schoolIds If not null, the student must have been tested at one of these schools in the change's year.
 */
export function checkChange(panel: Panel, change: RowCorrection, schoolIds: readonly string[] | null): void {
  const { kind, score, share, teacherId, toTeacherId, subject, year } = change;
  const scoreRow = findScoreRow(panel, change);
  const schoolId = scoreRow && panel.ids.schools[panel.scores.school[scoreRow.row]];
  // The message is the same for a student of another school and for one who does not exist.
  if (schoolIds !== null && !schoolIds.some((id) => id === schoolId))
    throw createError(`No student with that id has a ${subject} test in ${year} at this teacher's school.`);
  if (kind === "score" && scoreRow && score !== null) checkScoreRange(panel, scoreRow, score);
  const requestedValue = { score, "add-link": share ?? 1, "remove-link": undefined, "move-link": undefined }[
    kind
  ];
  if (scoreRow && requestedValue === findPresentValue(panel, change))
    throw createError("The records already say that, so there is nothing to correct.");
  if (kind === "move-link" && teacherId === toTeacherId)
    throw createError("toTeacherId must differ from teacherId.");
  try {
    correctPanel(panel, [change], "request");
  } catch (error) {
    if (!(error instanceof ChalklineError && error.code === "NOT_FOUND")) throw error;
    throw createError(error.message.replace(/^Correction 1/, "This correction"));
  }
}
