import type { Frame } from "../../panel/column.ts";
import type { ReasonCount } from "../../results/trace.ts";
import { fitMixedModel } from "../fit/fit.ts";
import { fitWeightedMixedModel } from "../fit/weights.ts";
import type { FitOptions, RandomEffect } from "../common/result.ts";
import { compareFits, type FittedFormula } from "./comparison.ts";
import { buildConnectivityNotes } from "./connections.ts";
import { createFormulaError } from "./expression.ts";
import { type Formula, parseFormula } from "./formula.ts";
import { ModelFrame } from "./model-frame.ts";
import { buildDesign } from "./model-matrix.ts";
import type { ConditionalMode, FitReport } from "./report.ts";
import { isSameTerm, type Term } from "./terms.ts";

export interface FormulaOptions extends Omit<FitOptions, "effectsOf"> {
  /** Further formulas to compare with. All are then fitted to the rows that every one of them can use. */
  readonly compareWith?: readonly string[];
  /** A column of non-negative weights. A row's residual variance is inverse to its weight. */
  readonly weights?: string;
  /** The groups for which to compute conditional modes, as the formula names them. */
  readonly modesOf?: readonly string[] | "all";
}

export interface FormulaFit {
  readonly report: FitReport;
  readonly modes: ConditionalMode[];
  /** Why rows were dropped. */
  readonly missing: readonly ReasonCount[];
}

function listVariances({ group, columns, levels, covariance }: RandomEffect): FitReport["random"] {
  return columns.map((term, a) => ({
    group,
    term,
    levels,
    variance: covariance[a][a],
    sd: Math.sqrt(covariance[a][a]),
  }));
}

function listCorrelations({ group, columns, covariance }: RandomEffect): FitReport["correlations"] {
  return columns.flatMap((otherTerm, b) =>
    columns.slice(0, b).map((term, a) => {
      const scale = Math.sqrt(covariance[a][a] * covariance[b][b]);
      const correlation = scale > 0 ? Math.max(-1, Math.min(1, covariance[a][b] / scale)) : null;
      return { group, term, otherTerm, covariance: covariance[a][b], correlation };
    }),
  );
}

function listModes(
  { group, columns, effects }: RandomEffect,
  variables: Term,
  frame: ModelFrame,
): ConditionalMode[] {
  if (!effects) return [];
  const factors = variables.map((label) => frame.getFactor(label));
  return Array.from(frame.getGrouping(variables).firstRows).flatMap((row, code) => {
    const level = factors.map(({ codes, labels }) => labels[codes[row]]).join(":");
    const first = code * columns.length;
    return columns.map((term, a) => ({
      group,
      level,
      term,
      mode: effects.modes[first + a],
      sd: effects.sds[first + a],
    }));
  });
}

function resolveModeGroups(
  { random }: Formula,
  requested: FormulaOptions["modesOf"] = [],
): readonly string[] {
  const groups = [...new Set(random.map(({ group }) => group.join(":")))];
  if (requested === "all") return groups;
  return requested.flatMap((name) => {
    const matches = groups.filter((group) => isSameTerm(group.split(":"), name.split(":")));
    if (matches.length > 0) return matches;
    throw createFormulaError(
      `There are no modes for ${name}. The formula's groups are ${groups.join(", ")}.`,
    );
  });
}

/**
 * Fits a mixed model, written as an lme4 formula, to the rows that have every value it needs.
 *
 * @param data Named columns, such as those from `readFrame`.
 * @param text The formula. docs/engine.md gives the syntax.
 * @param options The method, formulas to compare with, and the groups whose modes to return.
 * @throws A `ChalklineError` for an invalid formula, or for a model that is not identified or is too large.
 * @example
 * const frame = await readFrame("scores.csv");
 * const { report } = fitFormula(frame, "score ~ grade + (1 | school_id)", { method: "ML" });
 * console.log(report.fixed, report.random);
 */
export function fitFormula(data: Frame, text: string, options: FormulaOptions = {}): FormulaFit {
  const formulas = [text, ...(options.compareWith ?? [])].map(parseFormula);
  const [formula, ...alternatives] = formulas;
  if (formulas.some(({ random }) => random.length === 0))
    throw createFormulaError(
      "A mixed model needs a random term in its own parentheses, such as (1 | school).",
    );
  if (alternatives.some(({ response }) => response !== formula.response)) {
    throw createFormulaError("Models can be compared only if they have the same response.");
  }
  const effectsOf = resolveModeGroups(formula, options.modesOf);
  const frame = new ModelFrame(data, formulas, options);
  const weights = frame.getWeights();
  const fitCandidate = (one: Formula, changes: FitOptions): FittedFormula => {
    const design = buildDesign(one, frame, options.maxBytes);
    const fitOptions = { ...options, ...changes };
    const fit = weights
      ? fitWeightedMixedModel(design, weights, fitOptions)
      : fitMixedModel(design, fitOptions);
    return { formula: one, design, fit };
  };
  const main = fitCandidate(formula, { effectsOf });
  const { fit } = main;
  // Restricted likelihoods of different fixed terms are not comparable, so comparisons are always by ML.
  const { comparison, notes } = compareFits(
    (alternatives.length > 0 ? formulas : []).map((one) =>
      one === formula && fit.method === "ML" ? main : fitCandidate(one, { method: "ML" }),
    ),
  );

  const {
    method,
    observations,
    objective,
    converged,
    singular,
    iterations,
    parameters,
    aic,
    bic,
    residualVariance,
  } = fit;
  const report: FitReport = {
    formula: formula.text,
    method,
    observations,
    droppedRows: data.length - observations,
    objective,
    parameters,
    aic,
    bic,
    converged,
    singular,
    iterations,
    residualVariance,
    fixed: fit.fixed.map((effect) => ({ ...effect, t: effect.estimate / effect.se })),
    random: fit.random.flatMap(listVariances),
    correlations: fit.random.flatMap(listCorrelations),
    droppedTerms: [...fit.droppedTerms],
    comparison,
    notes: [...fit.notes, ...buildConnectivityNotes(formula, frame), ...notes],
  };
  const modes = fit.random.flatMap((effect, t) => listModes(effect, formula.random[t].group, frame));
  return { report, modes, missing: frame.dropped };
}
