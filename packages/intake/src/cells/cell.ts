/** Why a cell cannot be read, worded to follow its value: `"x" is not a number.` */
export class CellError {
  constructor(readonly cause: string) {}
}

export type CellValue = string | number | null;

/** Reads the trimmed text of a cell that is not missing. */
export type CellParser = (text: string) => CellValue | CellError;

const MISSING_VALUE_MARKERS = new Set([
  "",
  ".",
  "-",
  "--",
  "na",
  "n/a",
  "#n/a",
  "<na>",
  "nan",
  "null",
  "\\n",
]);

export function isMissing(text: string): boolean {
  if (text.length > 4 || (text.charCodeAt(0) >= 0x30 && text.charCodeAt(0) <= 0x39)) return false;
  return MISSING_VALUE_MARKERS.has(text.toLowerCase());
}

/** Lower-case letters and digits alone, so that `Student Id` and `STUDENT_ID` compare equal. */
export function normaliseIdentifier(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}
