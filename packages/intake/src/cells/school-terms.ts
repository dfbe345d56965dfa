import { NO_GRADE } from "@chalkline/estimation/internal";
import { CellError } from "./cell.ts";
import { splitYearAndTerm } from "./terms.ts";

const YEAR_PATTERN =
  /^(?:sy|ay|fy|school year)?[\s_-]?(\d{4}|\d{2})(?:\.0+|(?:\s?[-–—_/]\s?| )?(\d{4}|\d{2}))?$/i;
const NOT_A_YEAR = new CellError("is not a school year. Write it as 2023, 2022-23 or 2022_2023.");

function expandYear(digits: string): number {
  if (digits.length === 4) return Number(digits);
  return Number(digits) + (Number(digits) < 70 ? 2000 : 1900);
}

/** The year in which the school year ends. */
export function parseYear(text: string): number | CellError {
  const { year, term } = splitYearAndTerm(text);
  // After a season, a lone year is a calendar year. Winter spans two of them.
  const calendarYear = /^(?:19|20)?\d\d$/.test(year) && /[a-z]/i.test(text) ? expandYear(year) : undefined;
  if (calendarYear === undefined) return parseSchoolYear(year);
  return term === "winter" ? NOT_A_YEAR : calendarYear + Number(term === "fall");
}

function parseSchoolYear(text: string): number | CellError {
  const [, first, second] = YEAR_PATTERN.exec(text) ?? [];
  // 2223 is short for 2022-23. The only such number that is also a likely year, 2021, reads the same both ways.
  if (second === undefined && Number(first) % 101 === 1 && first.length === 4)
    return expandYear(first.slice(2));
  if (first === undefined || (second === undefined && /^\d\d$/.test(text))) return NOT_A_YEAR;
  const year = expandYear(first) + (second === undefined ? 0 : 1);
  const follows = second === undefined || String(year).endsWith(second);
  return follows && year >= 1900 && year <= 2100 ? year : NOT_A_YEAR;
}

const ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split(
  " ",
);
const GRADE_WORDS = new Map<string, number | null>([
  ...["-1", "pk", "prek", "pre-k", "prekindergarten", "pre-kindergarten"].map((word) => [word, -1] as const),
  ...["k", "kg", "kn", "0k", "kindergarten"].map((word) => [word, 0] as const),
  ...ORDINALS.map((word, index) => [word, index + 1] as const),
  ...["eoct", "eoc"].map((word) => [word, NO_GRADE] as const),
  // These describe the student, not the test, so they are read as an empty cell.
  ...["ug", "ungraded"].map((word) => [word, null] as const),
]);
const MAX_GRADE = 13;

export function parseGrade(text: string): number | null | CellError {
  const bare = text.toLowerCase().replace(/^(?:grade|gr\.?|g)[\s_]?|\s?grade$/g, "");
  const named = GRADE_WORDS.get(bare);
  if (named !== undefined) return named;
  // A spreadsheet may format every number in scientific notation.
  if (/^\d(?:\.\d+)?e\+0[01]$/.test(bare)) return parseGrade(String(Number(bare)));
  // SGP appends the term, as in 3.2.
  const grade = Number(/^(\d{1,3})(?:st|nd|rd|th|[.,]0+|\.[1-4])?$/.exec(bare)?.[1]);
  return grade <= MAX_GRADE ? grade : new CellError(`is not a grade. Write PK, K or 1 to ${MAX_GRADE}.`);
}

/** In published ratings, a row for all of a unit's grades has no grade. */
export function parseRatedGrade(text: string): number | null | CellError {
  const isTotal =
    /^(?:all|total|overall|combined|composite|across|school|multi)|^(?:grades? )?(?:p?k|\d\d?) ?(?:[-–]|to) ?\d\d?$/i;
  return isTotal.test(text) ? null : parseGrade(text);
}
