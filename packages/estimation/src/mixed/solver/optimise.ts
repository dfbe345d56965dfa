import type { Matrix } from "ml-matrix";
import { type Derivatives, computeDerivatives } from "./derivatives.ts";
import { evaluateLikelihood, type LikelihoodPoint, type LikelihoodProblem } from "./likelihood.ts";
import { LocalModel, type Step, type Iterate } from "./local-model.ts";

/** A gain this small is a move of a few ten-thousandths of a standard error. */
const NEGLIGIBLE_GAIN = 1e-7;
/** A gain of this much per level changes a term's variance by 0.1%. Only a smaller step can be the final one. */
const LAST_GAIN_PER_LEVEL = 1e-6;
/** A step is extrapolated if the objective decreases by more than this times the predicted gain. */
const EXTRAPOLATION_THRESHOLD = 1.5;
const MIN_DAMPING = 1e-6;
const MAX_DAMPING = 1e8;
const BFGS_HISTORY_LENGTH = 3;

export interface OptimiserOptions {
  readonly start: LikelihoodPoint;
  /** The level count of each random term, before merging. */
  readonly levels: readonly number[];
  readonly maxIterations: number;
  /** Called once per iteration, before the step. It may throw. */
  onPoint(point: LikelihoodPoint, derivatives: Derivatives, iteration: number): void;
}

export interface Optimum {
  readonly point: LikelihoodPoint;
  readonly converged: boolean;
  readonly iterations: number;
  /** In coordinates where well-measured directions have about 1. */
  readonly information: Matrix;
}

/** Whether the remaining gain is negligible, judged by both the convergence rate and this step's prediction error. */
function isFinalStep(
  previousGain: number,
  gain: number,
  decrease: number,
  levels: readonly number[],
): boolean {
  const remainingGain = Math.max(gain ** 2 / previousGain, (decrease - gain) ** 2 / gain);
  return gain > 0 && gain < LAST_GAIN_PER_LEVEL * Math.min(...levels) && remainingGain < NEGLIGIBLE_GAIN;
}

/** Doubles a step while that lowers the objective, and leaves the system factored at the best point. */
function extrapolateStep(problem: LikelihoodProblem, step: Step, reached: LikelihoodPoint): LikelihoodPoint {
  let best = reached;
  for (let times = 2; ; times *= 2) {
    const further = evaluateLikelihood(problem, step.extrapolate(times));
    if (!further || further.objective > best.objective - best.roundingError)
      return evaluateLikelihood(problem, best.covariances) ?? best;
    best = further;
  }
}

/** Damped average-information steps over positive semidefinite covariances. The system must be factored at `start`. */
export function minimiseObjective(problem: LikelihoodProblem, options: OptimiserOptions): Optimum {
  const visited: Iterate[] = [];
  let point = options.start;
  let damping = MIN_DAMPING;
  let previousGain = 0;

  for (let iterations = 1; ; iterations++) {
    const derivatives = computeDerivatives(problem, point);
    options.onPoint(point, derivatives, iterations);
    const model = new LocalModel(
      point.covariances,
      derivatives,
      options.levels,
      visited.slice(-BFGS_HISTORY_LENGTH),
    );
    const undampedStep = model.computeStep(MIN_DAMPING);
    const converged = Math.abs(undampedStep.gain) < NEGLIGIBLE_GAIN;
    const stopped = { point, converged, iterations, information: model.information };
    if (converged || iterations >= options.maxIterations) return stopped;

    visited.push({ covariances: point.covariances, scores: derivatives.scores });
    for (;;) {
      const step = damping === MIN_DAMPING ? undampedStep : model.computeStep(damping);
      const next = evaluateLikelihood(problem, step.covariances);
      const decrease = next ? point.objective - next.objective : NaN;
      if (next && decrease > 0.01 * step.gain - next.roundingError) {
        if (step === undampedStep && isFinalStep(previousGain, step.gain, decrease, options.levels))
          return { ...stopped, point: next, converged: true };
        point =
          decrease > EXTRAPOLATION_THRESHOLD * step.gain + next.roundingError
            ? extrapolateStep(problem, step, next)
            : next;
        previousGain = step.gain;
        damping = damping < 0.02 ? MIN_DAMPING : damping / 10;
        break;
      }
      damping = Math.max(4 * damping, 0.1);
      if (damping > MAX_DAMPING) return stopped;
    }
  }
}
