import { applyCongruence, computeEigendecomposition } from "../../linalg/small-matrix.ts";
import { getRandomColumns, countCovariances, type MixedDesign } from "../common/design.ts";
import { computeFixedEffects } from "./fixed-effects.ts";
import { createNotIdentifiedError } from "../common/identification.ts";
import { computeConditionalEffects } from "./level-effects.ts";
import { buildFitNotes } from "./notes.ts";
import { type PreparedDesign, prepareDesign } from "./prepare.ts";
import { buildLikelihoodProblem, buildUnmergedSystem } from "./problem.ts";
import type { FitOptions, MixedFit } from "../common/result.ts";
import { evaluateLikelihood, type LikelihoodProblem } from "../solver/likelihood.ts";
import { minimiseObjective, type Optimum } from "../solver/optimise.ts";
import { computeInitialCovariances } from "../solver/start.ts";

const MAX_ITERATIONS = 500;
/** A smaller eigenvalue of the information counts as 0. A well-determined direction has about 1. */
const MIN_INFORMATION = 1e-7;
/** An eigenvalue of Σ below this, lme4's bound of 1e-4 on Λ, is on the boundary. */
const SINGULAR_RATIO = 1e-8;
/** Below this fraction of the response's sum of squares, the residual is rounding error. */
const MIN_RESIDUAL_RATIO = 1e-11;

function findOptimum(prepared: PreparedDesign, problem: LikelihoodProblem, options: FitOptions): Optimum {
  const { design, corner } = prepared;
  const levels = design.random.map((_, t) => prepared.terms[t].partition.levels);
  const start = evaluateLikelihood(
    problem,
    computeInitialCovariances(problem, design.response.length, levels),
  );
  if (!start)
    throw createNotIdentifiedError(
      "The fixed terms are too nearly collinear to be told apart. Centre or remove some.",
    );
  return minimiseObjective(problem, {
    start,
    levels,
    maxIterations: options.maxIterations ?? MAX_ITERATIONS,
    onPoint({ rss }, { scores }, iteration) {
      options.onProgress?.({ phase: "fit", message: `Estimating the variances, step ${iteration}` });
      const confounded =
        iteration > 1
          ? -1
          : scores.findIndex(
              ({ expected }) => computeEigendecomposition(expected).values[0] < MIN_INFORMATION,
            );
      if (confounded >= 0) {
        const { group } = design.random[confounded];
        throw createNotIdentifiedError(
          `The fixed terms already give each level of ${group} its own effect, so its variance cannot be estimated.`,
        );
      }
      if (rss < MIN_RESIDUAL_RATIO * corner[corner.length - 1]) {
        throw createNotIdentifiedError(
          "The model fits every row exactly, or to five digits, so there is no residual variance to estimate. " +
            "Does the response vary within groups?",
        );
      }
    },
  });
}

/**
 * Fits a linear mixed model to typed arrays. docs/engine.md derives the method, in the names used here.
 *
 * @param design The response, and the fixed and random terms.
 * @param options The method, limits, and the groups whose effects to return.
 * @throws A `ChalklineError` for a model that is not identified or is too large.
 * @example
 * const fit = fitMixedModel({
 *   response: Float64Array.of(1, 2, 4, 6, 8, 9),
 *   fixed: [{ kind: "intercept" }],
 *   random: [{ group: "school", grouping: { codes: Int32Array.of(0, 0, 1, 1, 2, 2), levels: 3 } }],
 * });
 * console.log(fit.random[0].covariance, fit.residualVariance);
 */
export function fitMixedModel(design: MixedDesign, options: FitOptions = {}): MixedFit {
  const { method = "REML", effectsOf = [] } = options;
  const prepared = prepareDesign(design, options.maxBytes);
  const problem = buildLikelihoodProblem(prepared, method);
  const { point, converged, iterations, information } = findOptimum(prepared, problem, options);

  const { layout, terms } = prepared;
  const { system, kept, fixedCount } = problem;
  const observations = design.response.length;
  const requested = design.random.map(({ group }) => effectsOf.includes(group));
  const isPooledTermRequested = requested.some(
    (isRequested, t) => isRequested && system.terms[t].repeats.length > 0,
  );
  const { absorbedEffects, random: effects } = computeConditionalEffects(
    prepared,
    isPooledTermRequested ? buildUnmergedSystem(prepared) : system,
    point,
    requested,
  );
  const random = design.random.map((term, t) => ({
    group: term.group,
    columns: getRandomColumns(term).map(({ name }) => name),
    levels: terms[t].partition.levels,
    covariance: applyCongruence(prepared.bases[t].toOriginal, point.covariances[t])
      .mul(point.residualVariance)
      .to2DArray(),
    singular: computeEigendecomposition(point.covariances[t]).values[0] < SINGULAR_RATIO,
    effects: effects.at(t),
  }));
  const parameters = fixedCount + countCovariances(design.random) + 1;
  return {
    method,
    observations,
    objective: point.objective,
    parameters,
    aic: point.objective + 2 * parameters,
    bic: point.objective + Math.log(observations) * parameters,
    converged,
    singular: random.some(({ singular }) => singular),
    iterations,
    residualVariance: point.residualVariance,
    ...computeFixedEffects(layout, kept, point),
    droppedTerms: layout.names.slice(0, -1).filter((_, column) => !kept.includes(column)),
    absorbedEffects,
    random,
    notes: buildFitNotes(
      random,
      converged,
      computeEigendecomposition(information).values[0] < MIN_INFORMATION,
    ),
  };
}
