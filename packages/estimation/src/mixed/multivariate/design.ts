/**
 * A mixed model in which each record has up to `outcomeCount` outcomes with an unstructured residual covariance,
 * one mean for each outcome, and weighted memberships in any number of random levels.
 */
export interface MultivariateDesign {
  readonly outcomeCount: number;
  /** Records × outcomes, row-major. NaN where an outcome is missing. */
  readonly outcomes: Float64Array;
  readonly terms: readonly MembershipTerm[];
  /** The index into `terms` of each level. */
  readonly levelTerms: Int32Array;
  /** Record i has the memberships from `starts[i]` up to `starts[i + 1]`, at most one in each level. */
  readonly memberships: {
    readonly starts: Int32Array;
    readonly levels: Int32Array;
    readonly weights: Float64Array;
  };
  /** The values, or starting values, of the multipliers that `terms` name. */
  readonly loadings: readonly number[];
  /** Indexes of the `loadings` to estimate. */
  readonly freeLoadings: readonly number[];
}

/** Levels that share one variance. A level's effect enters each listed outcome, times the loading at that index. */
export type MembershipTerm = readonly { readonly outcome: number; readonly loading: number }[];

export interface MultivariateParameters {
  /** Outcomes × outcomes, row-major. */
  readonly residualCovariance: Float64Array;
  /** By term. */
  readonly variances: readonly number[];
  readonly loadings: readonly number[];
}

export interface MultivariateFit extends MultivariateParameters {
  /** −2 restricted log likelihood. */
  readonly objective: number;
  readonly converged: boolean;
  readonly iterations: number;
  /** By level: the best linear unbiased predictor, and its prediction error with the means unknown. */
  readonly effects: Float64Array;
  readonly predictionErrors: Float64Array;
  /**
   * By membership, the terms of its level's own equation:
   * effect = Σ weight · precision · partialResidual / (Σ weight² · precision + 1 / variance).
   */
  readonly precisions: Float64Array;
  readonly partialResiduals: Float64Array;
}
