import { CellError, type CellParser, isMissing } from "./cell.ts";

const SCIENTIFIC = /^\d(?:[.,]\d+e\+?|e\+)\d+$/i;
const NON_PLAIN_ID_CHARACTER = /[^\w-]/;

/** Ids are compared as text, so `0010` and `10` are distinct. */
export function parseId(text: string): string | null | CellError {
  if (!NON_PLAIN_ID_CHARACTER.test(text)) return text;
  if (SCIENTIFIC.test(text)) {
    return new CellError(
      "is an id that a spreadsheet turned into scientific notation, which loses digits. Export the file again with this column formatted as text.",
    );
  }
  if (/\p{Cc}/u.test(text))
    return new CellError("holds a line break or a control character, which no id has.");
  // Exports write ="0010" to keep a spreadsheet from dropping the zeros, and 10.0 in a column that has gaps.
  return stripFormulaGuard(text.replace(/^="(.*)"$|^([1-9]\d*)\.0$/, "$1$2")).normalize() || null;
}

export function parseName(text: string): string {
  if (/^\w+$/.test(text)) return text;
  return stripFormulaGuard(text)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .normalize();
}

/** Takes off the apostrophe with which our own exports keep text from running as a formula. */
function stripFormulaGuard(text: string): string {
  return text.replace(/^'(?=[=+\-@])/, "");
}

/** SGP files repeat the column's name in each cell, as in `Gender: Female`. */
export function stripCaption(text: string): string {
  return text.replace(/^[^:]+: (?=\S)/, "");
}

export const FLAGS = new Map([
  ...["y", "yes", "t", "true", "1", "1.0", "1,0"].map((text) => [text, "yes"] as const),
  ...["n", "no", "f", "false", "0", "0.0", "0,0"].map((text) => [text, "no"] as const),
]);

export function isFlag(text: string): boolean {
  return FLAGS.has(stripCaption(text).toLowerCase());
}

/** Values that are neither yes nor no, such as `reduced`, stay categories of their own. */
export function createFlagParser(texts: readonly string[]): CellParser {
  // Beside R for reduced or P for paid, F is a free lunch and not "false".
  const hasOtherLetters = texts.some((text) => text.length === 1 && !isMissing(text) && !isFlag(text));
  return (text) => {
    const value = parseName(stripCaption(text)).toLowerCase();
    return hasOtherLetters && value === "f" ? value : (FLAGS.get(value) ?? value);
  };
}

/** Gives "yes" for a row that may be used. */
export function parseValidity(text: string): string | CellError {
  const value = text.toLowerCase();
  if (/^(?:valid(?:.case)?|active)$/.test(value)) return "yes";
  if (/^(?:invalid(?:.case)?|inactive|tobedeleted)$/.test(value)) return "no";
  return FLAGS.get(value) ?? new CellError("is neither VALID_CASE nor INVALID_CASE.");
}
