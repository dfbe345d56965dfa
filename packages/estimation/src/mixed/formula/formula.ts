import { ChalklineError } from "../../errors/index.ts";
import {
  type Expression,
  createFormulaError,
  formatExpression,
  listColumnNames,
  listVariableLabels,
} from "./expression.ts";
import { parseExpression } from "./parser.ts";
import { buildInteractions, type Term, TermExpander, type TermList } from "./terms.ts";

const MAX_RANDOM_TERMS = 30;

export interface RandomPart extends TermList {
  readonly group: Term;
}

export interface Formula {
  readonly text: string;
  /** The label of the response. */
  readonly response: string;
  readonly fixed: TermList;
  readonly random: readonly RandomPart[];
  /** The groups after a top-level bar, whose fixed effects are removed. */
  readonly absorbed: readonly Term[];
  /** The labels of `offset()` terms. */
  readonly offsets: readonly string[];
  /** Every variable, by label. */
  readonly variables: ReadonlyMap<string, Expression>;
}

type Bar = Expression & { kind: "binary" };

/** Moves the random terms of a sum into `bars`, and returns the rest of it. */
function extractRandomTerms(expression: Expression, bars: Bar[]): Expression | undefined {
  if (expression.kind === "parentheses") {
    const { inner } = expression;
    if (inner.kind === "binary" && inner.operator.startsWith("|")) return void bars.push(inner);
    return extractRandomTerms(inner, bars);
  }
  if (expression.kind !== "binary" || !["+", "-"].includes(expression.operator)) return expression;
  const { operator } = expression;
  const left = extractRandomTerms(expression.left, bars);
  const right = operator === "+" ? extractRandomTerms(expression.right, bars) : expression.right;
  if (left && right) return { ...expression, left, right };
  return left ?? (right && { kind: "unary", operator, operand: right });
}

function expandBar(bar: Bar, expand: (expression: Expression) => TermList): RandomPart[] {
  const { intercept, terms } = expand(bar.left);
  // lme4 names the inner group of a/b from the inside out, as b:a.
  const isNesting = bar.right.kind === "binary" && bar.right.operator === "/";
  const groups = expand(bar.right).terms.map((group) => (isNesting ? group.toReversed() : group));
  if (groups.length === 0)
    throw createFormulaError(`(${formatExpression(bar)}) needs a grouping column after the bar.`);
  if (!intercept && terms.length === 0)
    throw createFormulaError(`(${formatExpression(bar)}) has no intercept and no slope.`);
  const lists: TermList[] =
    bar.operator === "|"
      ? [{ intercept, terms }]
      : [
          ...(intercept ? [{ intercept, terms: [] }] : []),
          ...terms.map((term) => ({ intercept: false, terms: [term] })),
        ];
  return groups.flatMap((group) => lists.map((list) => ({ ...list, group })));
}

/** fixest writes the combinations of two groups as `a^b`. */
function replaceCarets(expression: Expression): Expression {
  if (expression.kind !== "binary") return expression;
  const { operator, left, right } = expression;
  return {
    ...expression,
    operator: operator === "^" ? ":" : operator,
    left: replaceCarets(left),
    right: replaceCarets(right),
  };
}

/** Reads a formula in lme4's language, such as `y ~ x + (1 + x | school)`, or in fixest's, such as `y ~ x | school`. */
export function parseFormula(text: string): Formula {
  const root = parseExpression(text);
  if (root.kind !== "binary" || root.operator !== "~") {
    throw createFormulaError(
      "A formula needs a response, then ~, then the terms, as in y ~ x + (1 | school).",
    );
  }
  if (root.left.kind === "binary" && root.left.operator === "~")
    throw createFormulaError("A formula has only one ~.");
  const response = formatExpression(root.left);
  const variables = new Map([[response, root.left]]);
  const isCallOf = (name: string, label: string): boolean => {
    const variable = variables.get(label);
    return variable?.kind === "call" && variable.name === name;
  };
  const expand = (expression: Expression | undefined): TermList => {
    const expander = new TermExpander();
    const list = expander.expand(expression);
    if (expander.variables.has(response))
      throw createFormulaError(`The response ${response} is also on the right of ~.`);
    expander.variables.forEach((variable, label) => variables.set(label, variable));
    const expandColumns = (term: Term): Term[] =>
      term
        .map((label) => listVariableLabels(label, variables.get(label)).map((each): Term => [each]))
        .reduce((left, right) => buildInteractions(left, right));
    return {
      ...list,
      terms: list.terms.flatMap((term) =>
        term.some((label) => isCallOf("poly", label)) ? expandColumns(term) : [term],
      ),
    };
  };

  const bars: Bar[] = [];
  const [terms, groups] =
    root.right.kind === "binary" && root.right.operator === "|"
      ? [root.right.left, root.right.right]
      : [root.right];
  if (terms.kind === "binary" && terms.operator === "|")
    throw createFormulaError(
      "A formula has at most one bar outside parentheses. Instrumental variables are not supported.",
    );
  const { intercept, terms: fixedTerms } = expand(extractRandomTerms(terms, bars));
  const isOffset = (term: Term): boolean => term.length === 1 && isCallOf("offset", term[0]);
  const fixed = { intercept, terms: fixedTerms.filter((term) => !isOffset(term)) };
  const absorbed = groups ? expand(replaceCarets(groups)).terms : [];
  const random = bars.flatMap((bar) => expandBar(bar, expand));
  if (random.length > 0 && groups)
    throw createFormulaError("A formula has either random terms or fixed effects after a bar, not both.");
  const otherTerms = [...fixed.terms, ...absorbed, ...random.flatMap((part) => [part.group, ...part.terms])];
  if (
    [response, ...otherTerms.flat()].some((label) => isCallOf("offset", label)) ||
    isCallOf("poly", response)
  )
    throw createFormulaError(
      "offset() must be a term of its own, and like poly() must stand on the right of ~.",
    );
  if (random.length + absorbed.length > MAX_RANDOM_TERMS) {
    throw new ChalklineError(
      "LIMIT_EXCEEDED",
      `The formula has more than ${MAX_RANDOM_TERMS} random terms or fixed effects.`,
    );
  }
  return {
    text: formatExpression(root),
    response,
    fixed,
    random,
    absorbed,
    offsets: fixedTerms.filter(isOffset).flat(),
    variables,
  };
}

/** Whether `text` is a mixed model, and not a least-squares regression. */
export function hasRandomTerms(text: string): boolean {
  return parseFormula(text).random.length > 0;
}

/** The columns that formulas read, with those of `weights` and `cluster`. */
export function listFormulaColumns(
  formulas: readonly string[],
  { weights, cluster }: { readonly weights?: string; readonly cluster?: string } = {},
): string[] {
  return [
    ...new Set([
      ...formulas.flatMap((text) => [...parseFormula(text).variables.values()].flatMap(listColumnNames)),
      ...[weights, cluster].filter((name) => name !== undefined),
    ]),
  ];
}
