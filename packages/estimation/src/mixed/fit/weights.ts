import { multiplyElementwise } from "../../regression/index.ts";
import { sum } from "../../statistics/index.ts";
import { getRandomColumns, INTERCEPT, type FixedTerm, type MixedDesign } from "../common/design.ts";
import type { FitOptions, MixedFit } from "../common/result.ts";
import { fitMixedModel } from "./fit.ts";

/** Fits with the residual variance σ² / weight, as lme4 does, by scaling each row by the root of its weight. */
export function fitWeightedMixedModel(
  design: MixedDesign,
  weights: Float64Array,
  options: FitOptions,
): MixedFit {
  const roots = weights.map(Math.sqrt);
  const scale = (values?: Float64Array): Float64Array =>
    values ? multiplyElementwise(values, roots) : roots;
  const scaleTerm = (term: FixedTerm): FixedTerm => {
    if (term.kind === "intercept") return { kind: "numeric", name: INTERCEPT, values: roots };
    if (term.kind !== "perLevel") return { ...term, values: scale(term.values) };
    return {
      kind: "numeric",
      name: term.name,
      values: roots.map((root, row) => root * term.values[term.grouping.codes[row]]),
    };
  };
  const fit = fitMixedModel(
    {
      response: scale(design.response),
      fixed: design.fixed.map(scaleTerm),
      random: design.random.map((term) => ({
        ...term,
        columns: getRandomColumns(term).map(({ name, values }) => ({ name, values: scale(values) })),
      })),
    },
    options,
  );
  const logJacobian = sum(weights.map(Math.log));
  return {
    ...fit,
    objective: fit.objective - logJacobian,
    aic: fit.aic - logJacobian,
    bic: fit.bic - logJacobian,
  };
}
