import { gzipSync } from "node:zlib";
import type { FileRole } from "../fields/fields.ts";
import { CLEAN_SCORES } from "./clean-scores.ts";
import { type Content, formatCsv, renameFields, type Row, omitFields } from "./table-files.ts";
import { VARIANTS } from "./variants.ts";

type Files = Partial<Record<FileRole, Content>>;

const appendRows = (...changes: Row[]) => [
  ...CLEAN_SCORES,
  ...changes.map((row) => ({ ...CLEAN_SCORES[0], ...row })),
];
const replaceCell = (line: number, change: Row) =>
  CLEAN_SCORES.with(line - 2, { ...CLEAN_SCORES[line - 2], ...change });
const text = formatCsv(CLEAN_SCORES);
const takeFirstHalf = (bytes: Content) => bytes.slice(0, bytes.length >> 1);
/** The line of the first row that `appendRows` adds. */
const FIRST_ADDED_LINE = CLEAN_SCORES.length + 2;

/** Districts A and B, each with its own students, and both with the same school and teacher codes. */
export const TWO_DISTRICTS: Row[] = ["A", "B"].flatMap((district_id) =>
  CLEAN_SCORES.map((row) => ({ ...row, district_id, student_id: district_id + row.student_id })),
);

/** Files that every interface must reject, and what its message must say. */
export const REJECTED_FILES: Record<string, [Files, RegExp]> = {
  "school and teacher codes in two districts": [
    { scores: TWO_DISTRICTS },
    /3 school codes \(S1, S2, S3\) and \d+ teacher codes \(T01, .*statewide or local\?/,
  ],
  "an id that a spreadsheet turned into 1.23E+11": [
    { scores: replaceCell(900, { student_id: "1.23E+11" }) },
    /scores\.csv, line 900, column student_id: "1\.23E\+11" is an id that a spreadsheet turned into scientific/,
  ],
  "a missing required column": [
    {
      scores: CLEAN_SCORES.map((row) =>
        renameFields(row, (name) => (name === "score" ? "Scaled Scor" : name)),
      ),
    },
    /scores\.csv, line 1: The required column score is missing\. The nearest header is "Scaled Scor"/,
  ],
  "a word in place of a score": [
    { scores: replaceCell(700, { score: "high" }) },
    /scores\.csv, line 700, column score: "high" is not a number.*--missing-code/,
  ],
  "a file cut off inside a row": [
    { scores: text.slice(0, -40) },
    /scores\.csv, line \d+, column \w+: .* cut off/,
  ],
  "a file cut off inside its last cell": [
    { scores: text.slice(0, -2) },
    /column iep: .*cut off inside its last cell/,
  ],
  "a cut-off gzip file": [{ scores: takeFirstHalf(gzipSync(text)) }, /gzip data is cut off/],
  "a cut-off workbook": [{ scores: takeFirstHalf(await VARIANTS.xlsx(CLEAN_SCORES)) }, /workbook is cut off/],
  "a cut-off Parquet file": [
    { scores: takeFirstHalf(await VARIANTS.Parquet(CLEAN_SCORES)) },
    /Parquet file is cut off/,
  ],
  "accents in a legacy encoding": [
    { scores: Buffer.from(text, "latin1") },
    /not UTF-8.*--encoding windows-1252.*"CSV UTF-8"/,
  ],
  "too many columns": [
    { scores: `${"x,".repeat(17_000)}${text}` },
    /number of columns is past the limit of 16,384/,
  ],
  "a small file that unpacks to a huge one": [
    { scores: gzipSync(text.slice(0, text.indexOf("\n")) + "\n".repeat(2 ** 25)) },
    /unpacked size is past the limit/,
  ],
};

export interface Repair {
  readonly files: Files;
  /** Each as `line reason`. */
  readonly setAside: string[];
  readonly warning: RegExp;
}

const buildRoster = (change: (row: Row) => Row[]) =>
  CLEAN_SCORES.flatMap(({ student_id, year, subject, teacher_id }) =>
    change({ student_id, year, subject, teacher_id }),
  );

/** Files that every interface must take, and what it must set aside and report. */
export const REPAIRED_FILES: Record<string, Repair> = {
  "ids that fail to join only through leading zeros": {
    files: {
      scores: CLEAN_SCORES.map((row) => ({
        ...omitFields(row, "teacher_id"),
        student_id: row.student_id.replace("P", "00"),
      })),
      roster: buildRoster((link) => [
        { ...link, student_id: link.student_id.replace(/^P0*(?=10$)/, "").replace("P", "00") },
      ]),
    },
    setAside: [],
    warning: /Scores with a teacher in the roster: \d more rows would match but for leading zeros/,
  },
  "one student id for two children": {
    files: { scores: appendRows({ student_id: "twice", grade: "1" }, { student_id: "twice", grade: "3" }) },
    setAside: [`${FIRST_ADDED_LINE} conflicting grades`, `${FIRST_ADDED_LINE + 1} conflicting grades`],
    warning: /conflicting grades: 2/,
  },
  "a retest": {
    files: {
      scores: appendRows({ student_id: "again", score: "400" }, { student_id: "again", score: "410" }),
    },
    setAside: [`${FIRST_ADDED_LINE} retest`],
    warning: /retest: 1/,
  },
  "placeholder scores": {
    files: {
      scores: appendRows(...["0", "999", "-1"].map((score) => ({ student_id: `code${score}`, score }))),
    },
    setAside: [0, 1, 2].map((i) => `${FIRST_ADDED_LINE + i} placeholder score`),
    warning: /placeholders and not as scores: -1, 0, 999/,
  },
  "shares over 1": {
    files: { scores: CLEAN_SCORES, roster: buildRoster((link) => [{ ...link, share: "1.5" }]) },
    setAside: [],
    warning: /Shares added up to more than 1 for [\d,]+ student records, and were scaled/,
  },
  "shares given as percentages": {
    files: { scores: CLEAN_SCORES, roster: buildRoster((link) => [{ ...link, share: "100" }]) },
    setAside: [],
    warning: /shares read as percentages and scaled/,
  },
};
