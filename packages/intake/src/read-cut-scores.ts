import { basename } from "node:path";
import {
  ChalklineError,
  type Column,
  NO_GRADE,
  type ProjectionSettings,
} from "@chalkline/estimation/internal";
import { CellError } from "./cells/cell.ts";
import { parseGrade } from "./cells/school-terms.ts";
import { resolveSubject } from "./cells/subjects.ts";
import { readFrame } from "./read-frame.ts";

const HEADERS = ["subject", "grade", "level", "cut_score"];

function getText(column: Column, row: number): string {
  if (column.kind === "factor") return column.labels[column.codes[row]] ?? "";
  return Number.isNaN(column.values[row]) ? "" : String(column.values[row]);
}

/**
 * Reads the rows of `subject` from a file with the columns `subject`, `grade`, `level` and `cut_score`.
 * @throws `INVALID_INPUT` for a missing column, an incomplete or repeated row, or a file without `subject`.
 */
export async function readCutScores(path: string, subject: string): Promise<ProjectionSettings["cutScores"]> {
  const reject = (cause: string): never => {
    throw new ChalklineError("INVALID_INPUT", `${basename(path)}: ${cause}`);
  };
  const frame = await readFrame(path, HEADERS);
  const columns = HEADERS.map(
    (header) =>
      frame.columns.get(header) ?? reject(`A file of cut scores needs the columns ${HEADERS.join(", ")}.`),
  );
  const cutsByKey = new Map<string, ProjectionSettings["cutScores"][number]>();
  for (let row = 0; row < frame.length; row++) {
    const [subjectText, gradeText, level, scoreText] = columns.map((column) => getText(column, row));
    if (resolveSubject(subjectText, [subject]) !== subject) continue;
    const grade = gradeText === "" ? null : parseGrade(gradeText);
    const score = scoreText === "" ? NaN : Number(scoreText);
    const description = `grade="${gradeText}", level="${level}", cut_score="${scoreText}"`;
    if (grade instanceof CellError || level === "" || !Number.isFinite(score))
      return reject(`A row needs a valid grade, a level and a numeric cut score, but has ${description}.`);
    const cut = { grade: grade === NO_GRADE ? null : grade, level, score };
    const key = `${cut.grade} ${level.toLowerCase()}`;
    if (cutsByKey.has(key)) reject(`Two rows give one level of one test: ${description}.`);
    cutsByKey.set(key, cut);
  }
  if (cutsByKey.size === 0) reject(`No row has the subject "${subject}".`);
  return [...cutsByKey.values()];
}
