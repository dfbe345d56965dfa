import { ChalklineError } from "../../errors/index.ts";

export type Expression =
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "number"; readonly value: number }
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "parentheses"; readonly inner: Expression }
  | {
      readonly kind: "call";
      readonly name: string;
      readonly argument: Expression;
      /** Of `poly`. */ readonly degree?: number;
    }
  | { readonly kind: "unary"; readonly operator: string; readonly operand: Expression }
  | {
      readonly kind: "binary";
      readonly operator: string;
      readonly left: Expression;
      readonly right: Expression;
    };

/** A name that needs no backticks. */
export const PLAIN_NAME = /[\p{L}_][\p{L}\p{M}\p{N}._]*|\.(?!\d)[\p{L}\p{M}\p{N}._]*/u;

const UNSPACED = ["^", "/", ":"];

export function createFormulaError(message: string): ChalklineError {
  return new ChalklineError("INVALID_FORMULA", message);
}

/** The expression as R prints it, which is also the name of its term. */
export function formatExpression(expression: Expression): string {
  switch (expression.kind) {
    case "name":
      return PLAIN_NAME.exec(expression.name)?.[0] === expression.name
        ? expression.name
        : `\`${expression.name}\``;
    case "number":
      return String(expression.value);
    case "text":
      return expression.text.includes('"') ? `'${expression.text}'` : `"${expression.text}"`;
    case "parentheses":
      return `(${formatExpression(expression.inner)})`;
    case "call":
      return `${expression.name}(${formatExpression(expression.argument)}${expression.degree ? `, ${expression.degree}` : ""})`;
    case "unary":
      return expression.operator + formatExpression(expression.operand);
    case "binary": {
      const { left, operator, right } = expression;
      return [formatExpression(left), operator, formatExpression(right)].join(
        UNSPACED.includes(operator) ? "" : " ",
      );
    }
  }
}

export function isBooleanLiteral(name: string): boolean {
  return name === "TRUE" || name === "FALSE";
}

/** The columns that an expression reads. */
export function listColumnNames(expression: Expression): string[] {
  switch (expression.kind) {
    case "name":
      return isBooleanLiteral(expression.name) ? [] : [expression.name];
    case "parentheses":
      return listColumnNames(expression.inner);
    case "call":
      return listColumnNames(expression.argument);
    case "unary":
      return listColumnNames(expression.operand);
    case "binary":
      return [...listColumnNames(expression.left), ...listColumnNames(expression.right)];
    default:
      return [];
  }
}

/** R's names for the columns of a variable: its label, to which a `poly` of several degrees adds each degree. */
export function listVariableLabels(label: string, expression: Expression | undefined): string[] {
  const degree = (expression?.kind === "call" && expression.degree) || 1;
  return degree === 1 ? [label] : Array.from({ length: degree }, (_, i) => `${label}${i + 1}`);
}
