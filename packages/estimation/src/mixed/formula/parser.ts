import { ChalklineError } from "../../errors/index.ts";
import { type Expression, createFormulaError, PLAIN_NAME } from "./expression.ts";
import { FUNCTION_NAMES } from "./variables.ts";

export const MAX_FORMULA_LENGTH = 4000;
const MAX_NESTING = 50;
const MAX_DEGREE = 10;

/** R's binary operators, from the lowest precedence to the highest. */
const BINARY = [
  ["~"],
  ["|", "||"],
  ["&"],
  ["==", "!=", "<=", ">=", "<", ">"],
  ["+", "-"],
  ["*", "/"],
  ["%in%"],
  [":"],
  ["^"],
];
const POWER = BINARY.length - 1;
/** The minimum precedence of a binary operator in each prefix operator's operand. */
const PREFIX = new Map([
  ["!", 3],
  ["+", POWER],
  ["-", POWER],
]);

const TOKEN_PATTERNS = {
  number: /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/,
  name: PLAIN_NAME,
  quotedName: /`[^`]+`/,
  text: /"[^"]*"|'[^']*'/,
  symbol: /\|\||[=!<>]=|%in%|\S/,
};

interface Token {
  readonly kind: keyof typeof TOKEN_PATTERNS | "end";
  readonly text: string;
  readonly position: number;
}

function tokenise(source: string): Token[] {
  const kinds = Object.keys(TOKEN_PATTERNS) as (keyof typeof TOKEN_PATTERNS)[];
  const anyToken = new RegExp(kinds.map((kind) => `(${TOKEN_PATTERNS[kind].source})`).join("|"), "gu");
  const tokens = [...source.matchAll(anyToken)].map((match): Token => {
    return { kind: kinds[match.indexOf(match[0], 1) - 1], text: match[0], position: match.index };
  });
  return [...tokens, { kind: "end", text: "", position: source.length }];
}

class Parser {
  private readonly tokens: readonly Token[];
  private next = 0;
  private nesting = 0;

  constructor(source: string) {
    this.tokens = tokenise(source);
  }

  parseAll(): Expression {
    const expression = this.parseBinary(0);
    if (this.tokens[this.next].kind !== "end") throw this.createSyntaxError("an operator such as +");
    return expression;
  }

  /** Parses an expression whose operators have at least `minPrecedence`. */
  private parseBinary(minPrecedence: number): Expression {
    if (++this.nesting > MAX_NESTING) {
      throw new ChalklineError("LIMIT_EXCEEDED", `The formula is nested more than ${MAX_NESTING} deep.`);
    }
    let left = this.parseOperand();
    for (;;) {
      const operator = this.tokens[this.next].text;
      const level = BINARY.findIndex((operators) => operators.includes(operator));
      if (level < minPrecedence) break;
      this.next++;
      left = { kind: "binary", operator, left, right: this.parseBinary(level === POWER ? level : level + 1) };
    }
    this.nesting--;
    return left;
  }

  private parseOperand(): Expression {
    const { kind, text } = this.tokens[this.next];
    const prefix = PREFIX.get(text);
    if (kind === "end" || (kind === "symbol" && text !== "(" && prefix === undefined)) {
      throw this.createSyntaxError("a column's name, a number or (");
    }
    this.next++;
    if (prefix !== undefined) return { kind: "unary", operator: text, operand: this.parseBinary(prefix) };
    if (kind === "symbol") return { kind: "parentheses", inner: this.parseParenthesised() };
    if (kind === "text") return { kind, text: text.slice(1, -1) };
    if (kind === "quotedName") return { kind: "name", name: text.slice(1, -1) };
    if (kind === "number") {
      if (!Number.isFinite(Number(text)))
        throw createFormulaError(`The number ${text} in the formula is too large.`);
      return { kind, value: Number(text) };
    }
    if (this.tokens[this.next].text !== "(") return { kind, name: text };
    if (!FUNCTION_NAMES.includes(text)) {
      throw createFormulaError(
        `The formula calls ${text}(), and the functions are ${FUNCTION_NAMES.join(", ")}.`,
      );
    }
    this.next++;
    if (text === "poly") return this.parsePolynomial();
    return { kind: "call", name: text, argument: this.parseParenthesised() };
  }

  private parsePolynomial(): Expression {
    const argument = this.parseBinary(0);
    if (this.tokens[this.next].text !== ",")
      throw this.createSyntaxError("a comma and the degree, as in poly(x, 2)");
    this.next++;
    const degree = this.parseParenthesised();
    if (
      degree.kind !== "number" ||
      !Number.isInteger(degree.value) ||
      degree.value < 1 ||
      degree.value > MAX_DEGREE
    )
      throw createFormulaError(`The degree of poly() must be a whole number from 1 to ${MAX_DEGREE}.`);
    return { kind: "call", name: "poly", argument, degree: degree.value };
  }

  private parseParenthesised(): Expression {
    const inner = this.parseBinary(0);
    if (this.tokens[this.next].text !== ")") throw this.createSyntaxError(")");
    this.next++;
    return inner;
  }

  private createSyntaxError(expected: string): ChalklineError {
    const { kind, text, position } = this.tokens[this.next];
    const found = kind === "end" ? "ends" : `has ${JSON.stringify(text)} at character ${position + 1}`;
    return createFormulaError(`The formula ${found} where it needs ${expected}.`);
  }
}

/** Parses R's expression syntax, as far as formulas use it. Nothing is ever run as code. */
export function parseExpression(source: string): Expression {
  if (source.length > MAX_FORMULA_LENGTH) {
    throw new ChalklineError(
      "LIMIT_EXCEEDED",
      `The formula is longer than ${MAX_FORMULA_LENGTH} characters.`,
    );
  }
  return new Parser(source).parseAll();
}
