import type { FieldKind } from "../fields/fields.ts";
import type { CellParser } from "./cell.ts";
import { type DateOrder, createDateParser } from "./dates.ts";
import { createFlagParser, isFlag, parseId, parseName, parseValidity, stripCaption } from "./labels.ts";
import {
  isNumber,
  rejectNegative,
  type NumberContext,
  createNumberParser,
  stripPercentSign,
} from "./numbers.ts";
import { createLunchParser } from "./lunch.ts";
import { isDeclaredCode, isMissingCode, type MissingCodeContext } from "./missing-codes.ts";
import { parseGrade, parseRatedGrade, parseYear } from "./school-terms.ts";
import { normaliseSubjectLabel } from "./subjects.ts";
import { parseTerm } from "./terms.ts";

export interface ColumnContext extends NumberContext, MissingCodeContext {
  readonly encoding?: string | null;
  readonly lunchCodes?: readonly string[];
  readonly dateOrder: DateOrder | null;
}

export interface ColumnParser {
  readonly outputType: "numbers" | "text";
  readonly parse: CellParser;
}

const NUMBER_KINDS: readonly FieldKind[] = ["number", "measure", "amount", "percentile"];

/** `texts` returns the column's distinct non-missing texts. It is called only for kinds that need them. */
export function createColumnParser(
  kind: FieldKind,
  texts: () => string[],
  context: ColumnContext,
): ColumnParser {
  if (!NUMBER_KINDS.includes(kind)) return createKindParser(kind, texts, context);
  const isCode = (text: string): boolean =>
    kind === "number" ? isDeclaredCode(text, context.missingCodes) : isMissingCode(text, context);
  const { parse } = createKindParser(kind, texts, context);
  return { outputType: "numbers", parse: (text) => (isCode(text) ? null : parse(text)) };
}

function createKindParser(kind: FieldKind, texts: () => string[], context: ColumnContext): ColumnParser {
  switch (kind) {
    case "year":
      return { outputType: "numbers", parse: parseYear };
    case "grade":
      return { outputType: "numbers", parse: context.isRatings ? parseRatedGrade : parseGrade };
    case "number":
    case "measure":
      return { outputType: "numbers", parse: createNumberParser(texts(), context) };
    case "amount":
      return { outputType: "numbers", parse: rejectNegative(createNumberParser(texts(), context)) };
    case "share":
    case "percentile":
      return {
        outputType: "numbers",
        parse: createPercentParser(texts(), context, kind === "share" ? 100 : 1),
      };
    case "id":
      return { outputType: "text", parse: parseId };
    case "subject":
      return { outputType: "text", parse: normaliseSubjectLabel };
    case "term":
      return { outputType: "text", parse: parseTerm };
    case "lunch":
      return { outputType: "text", parse: createLunchParser(texts(), context.lunchCodes) };
    case "name":
      return { outputType: "text", parse: parseName };
    case "gender":
    case "category":
      return { outputType: "text", parse: (text) => parseName(stripCaption(text)) };
    case "flag":
      return { outputType: "text", parse: createFlagParser(texts()) };
    case "validity":
      return { outputType: "text", parse: parseValidity };
    case "date":
      return { outputType: "text", parse: createDateParser(texts(), context.dateOrder) };
    case "any":
      return createColumnParser(inferKind(texts()), texts, context);
  }
}

function inferKind(texts: readonly string[]): FieldKind {
  if (texts.every(isFlag)) return "flag";
  return texts.every(isNumber) ? "number" : "category";
}

/** A number with a percent sign is divided by `divisor`. */
function createPercentParser(texts: readonly string[], context: NumberContext, divisor: number): CellParser {
  const parse = rejectNegative(createNumberParser(texts.map(stripPercentSign), context));
  return (text) => {
    const value = parse(stripPercentSign(text));
    return typeof value === "number" && text.endsWith("%") ? value / divisor : value;
  };
}
