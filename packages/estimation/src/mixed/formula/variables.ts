import { type Column, type Factor, type Frame, MISSING } from "../../panel/column.ts";
import { computeMean, computeVariance } from "../../statistics/moments.ts";
import { buildOrthogonalPolynomials } from "./polynomial.ts";
import { toFactor } from "./to-factor.ts";
import {
  type Expression,
  createFormulaError,
  formatExpression,
  isBooleanLiteral,
  listVariableLabels,
} from "./expression.ts";

const BOOLEAN_LABELS = ["FALSE", "TRUE"];
const MAX_LISTED_COLUMNS = 40;

const FUNCTIONS = new Map<string, (x: number) => number>([
  ["log", Math.log],
  ["log2", Math.log2],
  ["log10", Math.log10],
  ["log1p", Math.log1p],
  ["exp", Math.exp],
  ["sqrt", Math.sqrt],
  ["abs", Math.abs],
]);

export const FUNCTION_NAMES = ["I", "factor", "as.factor", "scale", "poly", "offset", ...FUNCTIONS.keys()];

/** The last bit of `**` differs between versions of Node, and a replay must not. */
function computePower(base: number, exponent: number): number {
  if (!Number.isInteger(exponent)) return Math.exp(exponent * Math.log(base));
  let product = 1;
  for (let left = Math.abs(exponent), square = base; left > 0; left = Math.floor(left / 2), square *= square)
    if (left % 2 === 1) product *= square;
  return exponent < 0 ? 1 / product : product;
}

const ARITHMETIC = new Map<string, (x: number, y: number) => number>([
  ["+", (x, y) => x + y],
  ["-", (x, y) => x - y],
  ["*", (x, y) => x * y],
  ["/", (x, y) => x / y],
  ["^", computePower],
]);

const CONDITIONS = new Map<string, (x: number, y: number) => boolean>([
  ["==", (x, y) => x === y],
  ["!=", (x, y) => x !== y],
  ["<", (x, y) => x < y],
  [">", (x, y) => x > y],
  ["<=", (x, y) => x <= y],
  [">=", (x, y) => x >= y],
  ["&", (x, y) => x !== 0 && y !== 0],
  ["|", (x, y) => x !== 0 || y !== 0],
]);

/** A missing operand gives a missing value. Any other undefined result is infinite, which `ModelFrame` rejects. */
function applyElementwise(
  x: Float64Array,
  y: Float64Array,
  operation: (x: number, y: number) => number | boolean,
): Float64Array {
  return x.map((value, row) => {
    if (Number.isNaN(value) || Number.isNaN(y[row])) return NaN;
    const result = Number(operation(value, y[row]));
    return Number.isNaN(result) ? Infinity : result;
  });
}

function toBooleanFactor(values: Float64Array): Factor {
  return {
    kind: "factor",
    labels: BOOLEAN_LABELS,
    codes: Int32Array.from(values, (value) => (value >= 0 ? value : MISSING)),
  };
}

/** A condition, or a column of TRUE and FALSE, counts as 0 or 1. */
export function toNumbers(column: Column, label: string): Float64Array {
  if (column.kind === "numeric") return column.values;
  if (
    column.labels.every((level) => /^(?:true|false)$/i.test(level)) ||
    /^(?:F,T|T)$/.test(column.labels.join())
  ) {
    const values = column.labels.map((level) => Number(/^t/i.test(level)));
    return Float64Array.from(column.codes, (code) => (code === MISSING ? NaN : values[code]));
  }
  throw createFormulaError(`${label} holds text, and the formula needs numbers there.`);
}

function evaluateNumbers(expression: Expression, frame: Frame): Float64Array {
  return toNumbers(evaluateVariable(expression, frame), formatExpression(expression));
}

export function createUnknownColumnError(name: string, known: readonly string[]): Error {
  const listed =
    known.slice(0, MAX_LISTED_COLUMNS).join(", ") + (known.length > MAX_LISTED_COLUMNS ? ", …" : "");
  return createFormulaError(
    `The formula names ${JSON.stringify(name)}, which is not a column. The columns are ${listed}.`,
  );
}

function findColumn(name: string, { columns }: Frame): Column {
  const column = columns.get(name);
  if (column) return column;
  throw createUnknownColumnError(name, [...columns.keys()]);
}

function evaluateCall({ name, argument }: Expression & { kind: "call" }, frame: Frame): Column {
  if (name === "poly" || name === "offset")
    throw createFormulaError(`${name}() can only be a term on the right of ~.`);
  if (name === "I") return evaluateVariable(argument, frame);
  if (name.endsWith("factor")) return toFactor(evaluateVariable(argument, frame));
  const x = evaluateNumbers(argument, frame);
  const apply = FUNCTIONS.get(name);
  if (apply) return { kind: "numeric", values: applyElementwise(x, x, apply) };
  // Sorted, so that the rounding does not depend on the order of the rows.
  const present = x.filter((value) => !Number.isNaN(value)).sort();
  const [centre, spread] = [computeMean(present), Math.sqrt(computeVariance(present))];
  return { kind: "numeric", values: applyElementwise(x, x, (value) => (value - centre) / spread) };
}

function evaluateBinary(expression: Expression & { kind: "binary" }, frame: Frame): Column {
  const { operator, left, right } = expression;
  if (right.kind === "text" && (operator === "==" || operator === "!=")) {
    const { codes, labels } = toFactor(evaluateVariable(left, frame));
    const match = labels.indexOf(right.text);
    if (match < 0)
      throw createFormulaError(`No row has ${formatExpression(right)} in ${formatExpression(left)}.`);
    return toBooleanFactor(
      Float64Array.from(codes, (code) =>
        code === MISSING ? NaN : Number((code === match) === (operator === "==")),
      ),
    );
  }
  const operation = ARITHMETIC.get(operator) ?? CONDITIONS.get(operator);
  if (!operation)
    throw createFormulaError(
      `${formatExpression(expression)} cannot be computed: ${operator} is not arithmetic.`,
    );
  const [x, y] = [evaluateNumbers(left, frame), evaluateNumbers(right, frame)];
  const values = applyElementwise(x, y, operation);
  // Three-valued logic, as in R: FALSE & NA is FALSE, and TRUE | NA is TRUE.
  for (let row = 0; row < values.length; row++) {
    if (operator === "&" && (x[row] === 0 || y[row] === 0)) values[row] = 0;
    if (operator === "|" && (Math.abs(x[row]) > 0 || Math.abs(y[row]) > 0)) values[row] = 1;
  }
  return ARITHMETIC.has(operator) ? { kind: "numeric", values } : toBooleanFactor(values);
}

/** The columns that a term's variable stands for, by label: one, or for `poly` one for each degree. */
export function evaluateTermVariable(
  label: string,
  expression: Expression,
  frame: Frame,
): [string, Column][] {
  if (expression.kind !== "call" || !["poly", "offset"].includes(expression.name))
    return [[label, evaluateVariable(expression, frame)]];
  const values = evaluateNumbers(expression.argument, frame);
  if (expression.degree === undefined) return [[label, { kind: "numeric", values }]];
  const labels = listVariableLabels(label, expression);
  return buildOrthogonalPolynomials(values, expression.degree, label).map((column, i) => [
    labels[i],
    { kind: "numeric", values: column },
  ]);
}

/** A variable's value in every row of the frame. */
export function evaluateVariable(expression: Expression, frame: Frame): Column {
  switch (expression.kind) {
    case "name":
      if (!isBooleanLiteral(expression.name)) return findColumn(expression.name, frame);
      return toBooleanFactor(new Float64Array(frame.length).fill(Number(expression.name === "TRUE")));
    case "number":
      return { kind: "numeric", values: new Float64Array(frame.length).fill(expression.value) };
    case "text":
      throw createFormulaError(
        `Text such as ${formatExpression(expression)} may stand only on the right of == or !=.`,
      );
    case "parentheses":
      return evaluateVariable(expression.inner, frame);
    case "call":
      return evaluateCall(expression, frame);
    case "binary":
      return evaluateBinary(expression, frame);
    case "unary": {
      const x = evaluateNumbers(expression.operand, frame);
      if (expression.operator === "!") return toBooleanFactor(applyElementwise(x, x, (value) => value === 0));
      return { kind: "numeric", values: expression.operator === "-" ? x.map((value) => -value) : x };
    }
  }
}
