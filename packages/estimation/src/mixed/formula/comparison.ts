import upperGamma from "@stdlib/math-base-special-gammainc";
import { sumBy } from "../../statistics/moments.ts";
import type { MixedDesign } from "../common/design.ts";
import { prepareDesign } from "../fit/prepare.ts";
import { buildLikelihoodProblem } from "../fit/problem.ts";
import type { MixedFit } from "../common/result.ts";
import type { Formula } from "./formula.ts";
import type { ComparedModel } from "./report.ts";
import { isSameTerm, type TermList } from "./terms.ts";

export interface FittedFormula {
  readonly formula: Formula;
  readonly design: MixedDesign;
  readonly fit: MixedFit;
}

function containsAllTerms(larger: TermList, smaller: TermList): boolean {
  const hasTerms = smaller.terms.every((term) => larger.terms.some((other) => isSameTerm(term, other)));
  return hasTerms && (larger.intercept || !smaller.intercept);
}

/** Fixed terms are compared by the space that their columns span, and random terms as they are written. */
function isNested(smaller: FittedFormula, larger: FittedFormula): boolean {
  const hasRandomTerms = smaller.formula.random.every((part) =>
    larger.formula.random.some(
      (other) => isSameTerm(part.group, other.group) && containsAllTerms(other, part),
    ),
  );
  if (!hasRandomTerms || containsAllTerms(larger.formula.fixed, smaller.formula.fixed)) return hasRandomTerms;
  const both = { ...larger.design, fixed: [...larger.design.fixed, ...smaller.design.fixed] };
  return buildLikelihoodProblem(prepareDesign(both), "ML").kept.length === larger.fit.fixed.length;
}

function countVariances({ random }: MixedFit): number {
  return sumBy(random, ({ columns }) => columns.length);
}

/** Likelihood-ratio tests of each model against the next smaller. All are fitted by ML to the same rows. */
export function compareFits(models: readonly FittedFormula[]): {
  comparison: ComparedModel[];
  notes: string[];
} {
  const notes = new Set<string>();
  const sorted = models.toSorted((a, b) => a.fit.parameters - b.fit.parameters);
  const comparison = sorted.map(({ formula, fit }, i): ComparedModel => {
    const { converged, parameters, objective, aic, bic } = fit;
    const row = {
      formula: formula.text,
      converged,
      parameters,
      objective,
      aic,
      bic,
      chiSquare: null,
      df: null,
      p: null,
    };
    if (!converged) notes.add(`${formula.text} did not converge, so it is not tested.`);
    if (i === 0 || !converged || !sorted[i - 1].fit.converged) return row;
    const smaller = sorted[i - 1];
    const df = parameters - smaller.fit.parameters;
    if (df === 0 || !isNested(smaller, sorted[i])) {
      notes.add(
        `${formula.text} does not add terms to ${smaller.formula.text}, so compare them by AIC or BIC.`,
      );
      return row;
    }
    if (countVariances(fit) > countVariances(smaller.fit)) {
      notes.add(
        "A test that adds a variance is conservative, since zero is the edge of its range: its p is too large.",
      );
    }
    const chiSquare = Math.max(0, smaller.fit.objective - objective);
    return { ...row, chiSquare, df, p: upperGamma(chiSquare / 2, df / 2, true, true) };
  });
  return { comparison, notes: [...notes] };
}
