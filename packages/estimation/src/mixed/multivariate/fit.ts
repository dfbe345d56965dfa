import { ChalklineError } from "../../errors/index.ts";
import { Cholesky, computeDotProduct } from "../../linalg/index.ts";
import { MemoryLimit } from "../../linalg/memory.ts";
import { computeGradient, computeInformation, listCovariancePairs } from "./derivatives.ts";
import type { MultivariateDesign, MultivariateFit, MultivariateParameters } from "./design.ts";
import { MultivariateEquations } from "./equations.ts";

/** The equations hold 1 / variance, so a variance at this floor stands for 0. */
export const VARIANCE_FLOOR = 1e-8;
/** A predicted gain this small is a move of about a ten-thousandth of a standard error. */
const NEGLIGIBLE_GAIN = 1e-8;
/** After a full step that gains less than this, the information matrix has hardly changed, and is reused. */
const INFORMATION_REUSE_GAIN = 50;
const MAX_HALVINGS = 20;
/** Relative to the objective. */
const ROUNDING_ERROR = 1e-12;

/**
 * Fits by REML, with average-information steps. The outcomes should have a variance near 1.
 *
 * @param start The parameters of a fit with the same outcomes and terms, which saves about half of the steps.
 */
export function fitMultivariateModel(
  design: MultivariateDesign,
  maxIterations: number,
  start?: MultivariateParameters,
): MultivariateFit {
  const { outcomeCount, terms, freeLoadings, levelTerms } = design;
  const pairs = listCovariancePairs(outcomeCount);
  let values = [
    ...terms.map((_, term) => Math.max(start?.variances[term] ?? 0.03, 1e-3)),
    ...freeLoadings.map((index) => (start ?? design).loadings[index]),
    ...pairs.map(([a, b]) => start?.residualCovariance[a * outcomeCount + b] ?? (a === b ? 0.9 : 0.65)),
  ];
  const limit = new MemoryLimit(`${levelTerms.length} levels and ${outcomeCount} outcomes`);
  const equations = new MultivariateEquations(design, values.length, limit);
  let parameters = unpackParameters(design, values);
  let objective = equations.solve(parameters);
  if (Number.isNaN(objective))
    throw new ChalklineError("INSUFFICIENT_DATA", "The mixed-model equations are singular.");

  let information: Float64Array | null = null;
  let previousGain = Infinity;
  for (let iterations = 1; ; iterations++) {
    information ??= computeInformation(equations, parameters);
    equations.factor.invert();
    const gradient = computeGradient(equations, parameters);
    const { step, gain } = computeStep(values, terms.length, gradient, information);
    const finish = (converged: boolean): MultivariateFit => ({
      ...parameters,
      objective,
      converged,
      iterations,
      ...computeLevelResults(equations),
    });
    if (gain < NEGLIGIBLE_GAIN || iterations >= maxIterations) return finish(gain < NEGLIGIBLE_GAIN);

    for (let halvings = 0; ; halvings++) {
      if (halvings === MAX_HALVINGS) {
        equations.solve(parameters);
        equations.factor.invert();
        return finish(false);
      }
      const nextValues = values.map((value, i) => value + step[i] / 2 ** halvings);
      const next = unpackParameters(design, nextValues);
      const nextObjective = equations.solve(next);
      if (!(nextObjective < objective + ROUNDING_ERROR * Math.abs(objective))) continue;
      if (halvings > 0 || gain > Math.min(INFORMATION_REUSE_GAIN, previousGain / 20)) information = null;
      [values, parameters, objective, previousGain] = [nextValues, next, nextObjective, gain];
      break;
    }
  }
}

function unpackParameters(design: MultivariateDesign, values: readonly number[]): MultivariateParameters {
  const { outcomeCount, terms, freeLoadings } = design;
  const loadings = [...design.loadings];
  freeLoadings.forEach((index, i) => (loadings[index] = values[terms.length + i]));
  const residualCovariance = new Float64Array(outcomeCount ** 2);
  listCovariancePairs(outcomeCount).forEach(([a, b], i) => {
    const value = values[terms.length + freeLoadings.length + i];
    residualCovariance[a * outcomeCount + b] = residualCovariance[b * outcomeCount + a] = value;
  });
  const variances = values.slice(0, terms.length).map((variance) => Math.max(VARIANCE_FLOOR, variance));
  return { variances, loadings, residualCovariance };
}

/** The Newton step, with each variance that would pass its floor held there. `gain` is its first-order gain, halved. */
function computeStep(
  values: readonly number[],
  varianceCount: number,
  gradient: readonly number[],
  information: Float64Array,
): { step: Float64Array; gain: number } {
  const size = values.length;
  const heldSteps = new Float64Array(size);
  const isHeld = values.map((value, i) => i < varianceCount && value < 2 * VARIANCE_FLOOR && gradient[i] > 0);
  for (;;) {
    // The factorisation drops a zero column, and so leaves a held or unidentified parameter where it is.
    const reduced = information.map((value, i) =>
      isHeld[i % size] || isHeld[Math.floor(i / size)] ? 0 : value,
    );
    const step = new Cholesky(reduced, size)
      .solve(
        gradient.map((slope, i) => -slope - computeDotProduct(information, i * size, heldSteps, 0, size)),
      )
      .map((value, i) => value + heldSteps[i]);
    const ratios = values
      .slice(0, varianceCount)
      .map((value, i) => (isHeld[i] ? 0 : (value + step[i] - VARIANCE_FLOOR) / value));
    const index = ratios.indexOf(Math.min(...ratios));
    if (!(ratios[index] < 0))
      return { step, gain: Math.abs(step.reduce((total, value, i) => total + value * gradient[i], 0)) / 2 };
    isHeld[index] = true;
    heldSteps[index] = VARIANCE_FLOOR - values[index];
  }
}

/** The equations must be solved, and their factor inverted. */
function computeLevelResults(
  equations: MultivariateEquations,
): Pick<MultivariateFit, "effects" | "predictionErrors" | "precisions" | "partialResiduals"> {
  const { design, levelColumns, solution, factor, structure, termCount, loadingMatrix } = equations;
  const { outcomeCount, memberships, levelTerms } = design;
  const effects = Float64Array.from(levelColumns, (column) => solution[column]);
  const precisions = new Float64Array(memberships.levels.length);
  const partialResiduals = new Float64Array(precisions.length);
  const state = new Float64Array(outcomeCount + termCount);
  for (let record = 0; record < equations.recordCount; record++) {
    equations.computeRecordState(record, state);
    const { termProducts } = equations.patterns[equations.recordPatterns[record]];
    for (let i = memberships.starts[record]; i < memberships.starts[record + 1]; i++) {
      const term = levelTerms[memberships.levels[i]];
      precisions[i] = termProducts[term * (termCount + 1)];
      const weightedResidual = computeDotProduct(loadingMatrix, term * outcomeCount, state, 0, outcomeCount);
      partialResiduals[i] =
        (weightedResidual / precisions[i] || 0) + memberships.weights[i] * effects[memberships.levels[i]];
    }
  }
  const predictionErrors = Float64Array.from(levelColumns, (column) =>
    Math.sqrt(factor.entries[structure.getEntryIndex(column, column)]),
  );
  return { effects, predictionErrors, precisions, partialResiduals };
}
