import { type Expression, listColumnNames } from "./expression.ts";
import { parseFormula } from "./formula.ts";

type ColumnUse = "group" | "factor" | "value";

function getFactorColumn(expression: Expression): string | undefined {
  const isFactorCall = expression.kind === "call" && expression.name.endsWith("factor");
  return isFactorCall && expression.argument.kind === "name" ? expression.argument.name : undefined;
}

/** The columns that `formulas` use only to group rows, and those that they otherwise use only inside `factor()`. */
export function classifyFormulaColumns(
  formulas: readonly string[],
  cluster?: string,
): { groups: string[]; factors: string[] } {
  const uses = new Map<string, Set<ColumnUse>>();
  const addUse = (name: string, use: ColumnUse): unknown =>
    uses.set(name, (uses.get(name) ?? new Set()).add(use));
  if (cluster !== undefined) addUse(cluster, "group");
  for (const { response, fixed, random, variables } of formulas.map((text) => parseFormula(text))) {
    const termLabels = new Set([response, ...[fixed, ...random].flatMap(({ terms }) => terms.flat())]);
    for (const [label, expression] of variables) {
      const factorColumn = getFactorColumn(expression);
      if (!termLabels.has(label) && (expression.kind === "name" || factorColumn !== undefined))
        addUse(listColumnNames(expression)[0], "group");
      else if (factorColumn !== undefined) addUse(factorColumn, "factor");
      else for (const name of listColumnNames(expression)) addUse(name, "value");
    }
  }
  const categorical = [...uses].filter(([, set]) => !set.has("value"));
  return {
    groups: categorical.filter(([, set]) => !set.has("factor")).map(([name]) => name),
    factors: categorical.filter(([, set]) => set.has("factor")).map(([name]) => name),
  };
}
