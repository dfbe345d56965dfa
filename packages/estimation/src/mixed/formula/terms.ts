import { ChalklineError } from "../../errors/index.ts";
import { type Expression, createFormulaError, formatExpression } from "./expression.ts";

const MAX_TERMS = 500;

/** The labels of the variables whose interaction a term is. */
export type Term = readonly string[];

export interface TermList {
  readonly intercept: boolean;
  /** Main effects, then two-way interactions, and so on. */
  readonly terms: readonly Term[];
}

export function containsTerm(term: Term, part: Term): boolean {
  return part.every((label) => term.includes(label));
}

export function isSameTerm(one: Term, other: Term): boolean {
  return one.length === other.length && containsTerm(one, other);
}

function deduplicateTerms(terms: readonly Term[]): Term[] {
  const byKey = new Map<string, Term>();
  for (const term of terms) {
    const key = JSON.stringify(term.toSorted());
    if (!byKey.has(key)) byKey.set(key, term);
    if (byKey.size > MAX_TERMS) {
      throw new ChalklineError("LIMIT_EXCEEDED", `The formula expands to more than ${MAX_TERMS} terms.`);
    }
  }
  return [...byKey.values()];
}

export function buildInteractions(left: readonly Term[], right: readonly Term[]): Term[] {
  return deduplicateTerms(left.flatMap((one) => right.map((other) => [...new Set([...one, ...other])])));
}

function mergeTerms(terms: readonly Term[]): Term[] {
  return [[...new Set(terms.flat())]];
}

/** Expands the operators of a model formula into terms, by R's rules. */
export class TermExpander {
  /** The variables that the terms name, by label, in order of appearance. */
  readonly variables = new Map<string, Expression>();
  private intercept = true;

  expand(expression: Expression | undefined): TermList {
    const terms = expression ? this.expandExpression(expression, true) : [];
    const order = [...this.variables.keys()];
    const inOrder = terms.map((term) => order.filter((label) => term.includes(label)));
    return { intercept: this.intercept, terms: inOrder.sort((a, b) => a.length - b.length) };
  }

  /** @param added False inside a part that is being subtracted. */
  private expandExpression(expression: Expression, added: boolean): Term[] {
    switch (expression.kind) {
      case "name":
      case "call":
        this.variables.set(formatExpression(expression), expression);
        return [[formatExpression(expression)]];
      case "parentheses":
        return this.expandExpression(expression.inner, added);
      case "number":
        if (expression.value !== 0 && expression.value !== 1) break;
        this.intercept = (expression.value === 1) === added;
        return [];
      case "unary":
        if (expression.operator === "!") break;
        if (expression.operator === "+") return this.expandExpression(expression.operand, added);
        this.expandExpression(expression.operand, !added);
        return [];
      case "binary":
        return this.expandBinary(expression, added);
    }
    throw this.createInvalidTermError(expression);
  }

  private expandBinary(expression: Expression & { kind: "binary" }, added: boolean): Term[] {
    const { operator } = expression;
    if (!["+", "-", ":", "*", "/", "%in%", "^"].includes(operator))
      throw this.createInvalidTermError(expression);
    const left = this.expandExpression(expression.left, added);
    if (operator === "^") return this.expandPower(left, expression);
    const right = this.expandExpression(expression.right, added === (operator !== "-"));
    if (operator === "+") return deduplicateTerms([...left, ...right]);
    if (operator === "-") return left.filter((term) => !right.some((removed) => isSameTerm(term, removed)));
    if (left.length === 0 || right.length === 0) throw this.createInvalidTermError(expression);
    if (operator === ":") return buildInteractions(left, right);
    if (operator === "%in%") return buildInteractions(left, mergeTerms(right));
    return deduplicateTerms([
      ...left,
      ...(operator === "*"
        ? [...right, ...buildInteractions(left, right)]
        : buildInteractions(mergeTerms(left), right)),
    ]);
  }

  private expandPower(base: Term[], expression: Expression & { kind: "binary" }): Term[] {
    const { right } = expression;
    // R would quietly read x^2 as x, which nobody who types it means.
    if (base.length < 2 || right.kind !== "number" || !Number.isInteger(right.value) || right.value < 1) {
      throw this.createInvalidTermError(expression);
    }
    let terms = base;
    for (let order = 1; order < Math.min(right.value, base.length); order++) {
      terms = deduplicateTerms([...terms, ...buildInteractions(terms, base)]);
    }
    return terms;
  }

  private createInvalidTermError(expression: Expression): ChalklineError {
    const label = formatExpression(expression);
    const operator = expression.kind === "binary" ? expression.operator : "";
    if (operator === "~") return createFormulaError("A formula has only one ~.");
    if (operator.startsWith("|")) {
      return createFormulaError(`The random term ${label} must stand in its own parentheses, added with +.`);
    }
    return createFormulaError(
      `${label} is not a model term. For arithmetic, write it inside I(), as in I(x^2).`,
    );
  }
}
