import type { ProgressListener } from "../../results/trace.ts";

export const FIT_METHODS = ["REML", "ML"] as const;
export type FitMethod = (typeof FIT_METHODS)[number];

export interface FitOptions {
  /** REML unless given. */
  readonly method?: FitMethod;
  /** The groups for which to compute conditional modes. */
  readonly effectsOf?: readonly string[];
  readonly maxIterations?: number;
  /** The fit throws `LIMIT_EXCEEDED` if it needs more memory than this. */
  readonly maxBytes?: number;
  readonly onProgress?: ProgressListener;
}

export interface FixedEffect {
  readonly term: string;
  readonly estimate: number;
  readonly se: number;
}

/** By level. `modes` and `sds` hold level × the term's columns, row-major. */
export interface LevelEffects {
  readonly modes: Float64Array;
  /** Given the variances and the fixed effects, as lme4's `condVar`. */
  readonly sds: Float64Array;
}

export interface RandomEffect {
  readonly group: string;
  readonly columns: readonly string[];
  /** Those that have rows. */
  readonly levels: number;
  /** In the response's units. A random intercept's variance is `covariance[0][0]`. */
  readonly covariance: readonly (readonly number[])[];
  /** Whether a variance is 0 or the columns are perfectly correlated. */
  readonly singular: boolean;
  /** Present for the groups in `effectsOf`. */
  readonly effects?: LevelEffects;
}

export interface MixedFit {
  readonly method: FitMethod;
  readonly observations: number;
  /** −2 log likelihood, restricted under REML, on lme4's scale. */
  readonly objective: number;
  /** Fixed effects, variances and covariances, the residual variance among them. */
  readonly parameters: number;
  readonly aic: number;
  readonly bic: number;
  readonly converged: boolean;
  /** Whether the optimum lies on the boundary. It is independent of `converged`. */
  readonly singular: boolean;
  readonly iterations: number;
  readonly residualVariance: number;
  readonly fixed: readonly FixedEffect[];
  /** Of the estimates in `fixed`, row-major. */
  readonly fixedCovariance: Float64Array;
  /** Constant and collinear columns that were left out. */
  readonly droppedTerms: readonly string[];
  /** The intercept of each level of the design's `absorbed` factor; 0 for a level with no rows. */
  readonly absorbedEffects?: Float64Array;
  /** In the design's order. */
  readonly random: readonly RandomEffect[];
  /** What a reader must know about this fit, in plain sentences. */
  readonly notes: readonly string[];
}
