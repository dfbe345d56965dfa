import { CellError, type CellParser } from "./cell.ts";

export const DECIMAL_MARKS = ["point", "comma"] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

function buildNumberPattern(decimal: string, grouping: string): RegExp {
  const whole = `(?:\\d+|[1-9]\\d{0,2}(?:[${grouping} '’\\u00a0\\u202f]\\d{3})+)`;
  return new RegExp(`^[+−-]?(?:${whole}(?:[${decimal}]\\d*)?|[${decimal}]\\d+)(?:e[+-]?\\d+)?$`, "i");
}

const PATTERNS = { point: buildNumberPattern(".", ","), comma: buildNumberPattern(",", ".") };
const PLAIN = /^-?\d+(?:\.\d+)?$/;

/** Spreadsheets and ledgers also write -5 as (5) or 5-. */
function normaliseMinusSign(text: string): string {
  return text.replace(/^\(([\d.,]+)\)$|^([\d.,]+)-$/, "-$1$2");
}

function matchesNumberPattern(text: string, mark: DecimalMark): boolean {
  return PATTERNS[mark].test(normaliseMinusSign(text));
}

/** NaN where the text is no number. */
function parseNumber(text: string, mark: DecimalMark): number {
  if (mark === "point" && PLAIN.test(text)) return Number(text);
  if (!matchesNumberPattern(text, mark)) return NaN;
  const ungrouped = normaliseMinusSign(text).replace(mark === "point" ? /[^\d.e+−-]/gi : /[^\d,e+−-]/gi, "");
  return Number(ungrouped.replace(",", ".").replace("−", "-"));
}

export function isNumber(text: string): boolean {
  return matchesNumberPattern(text, "point") || matchesNumberPattern(text, "comma");
}

export interface NumberContext {
  readonly decimalMark: DecimalMark | null;
  /** Of a text file. Spreadsheets write semicolons where the comma is the decimal mark. */
  readonly delimiter?: string;
}

/** Undefined where every marked number reads both ways, as 1,234 does, and nothing else in the column tells. */
function inferDecimalMark(
  texts: readonly string[],
  { decimalMark, delimiter }: NumberContext,
): DecimalMark | undefined {
  const mayUseCommas = delimiter === ";" || (delimiter !== undefined && decimalMark === "comma");
  if (!mayUseCommas && !texts.some((text) => text.includes(","))) return "point";
  let pointMajority = 0;
  let hasEvidence = false;
  let ambiguousText: string | undefined;
  for (const text of texts) {
    if (!/[.,]/.test(text)) continue;
    const asPoint = matchesNumberPattern(text, "point");
    if (asPoint !== matchesNumberPattern(text, "comma")) {
      pointMajority += asPoint ? 1 : -1;
      hasEvidence = true;
    } else if (asPoint) ambiguousText = text;
  }
  if (hasEvidence || ambiguousText === undefined) return pointMajority >= 0 ? "point" : "comma";
  if (decimalMark !== null) return decimalMark;
  // Beside 950, the mark in 1,234 sets off thousands.
  if (texts.some((text) => /^\d{3}$/.test(text))) return ambiguousText.includes(",") ? "point" : "comma";
  return undefined;
}

/** Past this, sums of squares overflow. No score or count comes near it. */
const MAX_MAGNITUDE = 1e100;

/** One decimal mark holds for a whole column, so the parser is made from all of its texts. */
export function createNumberParser(texts: readonly string[], context: NumberContext): CellParser {
  const mark = inferDecimalMark(texts, context);
  return (text) => {
    const value = parseNumber(text, mark ?? "point");
    if (Number.isNaN(value)) {
      return new CellError(
        isNumber(text)
          ? `does not use the column's decimal ${mark}.`
          : "is not a number. If it stands for a missing value, give it as a code (--missing-code).",
      );
    }
    if (mark === undefined && /[.,]/.test(text)) {
      return new CellError(
        "may have a decimal mark or a thousands mark. Set the decimal mark (--decimal-mark).",
      );
    }
    // Adding zero turns -0 into 0.
    return Math.abs(value) < MAX_MAGNITUDE ? value + 0 : new CellError("is too large a number.");
  };
}

export function stripPercentSign(text: string): string {
  return text.endsWith("%") ? text.slice(0, -1).trimEnd() : text;
}

export function rejectNegative(parse: CellParser): CellParser {
  return (text) => {
    const value = parse(text);
    return typeof value === "number" && value < 0 ? new CellError("cannot be negative.") : value;
  };
}
