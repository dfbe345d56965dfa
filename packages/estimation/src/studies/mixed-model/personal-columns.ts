import { createFormulaError, listColumnNames } from "../../mixed/formula/expression.ts";
import type { Formula } from "../../mixed/formula/formula.ts";

/** A person as a fixed term would put their id in a coefficient's name, or single them out. */
export function assertPersonalColumnsOnlyGroup(
  { response, fixed, random, variables }: Formula,
  personalColumns: readonly string[],
): void {
  const asValues = new Set([response, ...[fixed, ...random].flatMap(({ terms }) => terms.flat())]);
  for (const [label, variable] of variables) {
    const personal = listColumnNames(variable).find((name) => personalColumns.includes(name));
    if (personal === undefined || (label === personal && !asValues.has(label))) continue;
    throw createFormulaError(
      `${personal} identifies people, so it can only stand after a bar, as in (1 | ${personal}).`,
    );
  }
}
