import { sumBy } from "../../statistics/moments.ts";

/** Each row's level, from 0 to `levels` − 1. A level may have no rows. */
export interface Grouping {
  readonly codes: Int32Array;
  readonly levels: number;
}

export const INTERCEPT = "(Intercept)";

/** One or more columns of X. No value may be NaN. */
export type FixedTerm =
  | { readonly kind: "intercept" }
  | { readonly kind: "numeric"; readonly name: string; readonly values: Float64Array }
  /** One value for each level of a grouping, such as a class mean. It costs a pass over groups, not rows. */
  | {
      readonly kind: "perLevel";
      readonly name: string;
      readonly grouping: Grouping;
      readonly values: Float64Array;
    }
  /**
   * One column for each name. A row has 1 (or its entry of `values`) in the column that its code indexes and 0
   * in the others; the code `MISSING` marks the baseline, which has no column.
   */
  | {
      readonly kind: "factor";
      readonly names: readonly string[];
      readonly codes: Int32Array;
      readonly values?: Float64Array;
    };

/** A column of a random term: a slope on `values`, or an intercept if there are none. */
export interface RandomColumn {
  readonly name: string;
  readonly values?: Float64Array;
}

/** Effects that vary by level, with a free covariance matrix. Nesting and crossing are found from the codes. */
export interface RandomTerm {
  readonly group: string;
  readonly grouping: Grouping;
  /** An intercept alone, unless given. */
  readonly columns?: readonly RandomColumn[];
}

export function getRandomColumns(term: RandomTerm): readonly RandomColumn[] {
  return term.columns ?? [{ name: INTERCEPT }];
}

/** The number of variances and covariances of the random terms. */
export function countCovariances(random: readonly RandomTerm[]): number {
  return sumBy(random.map(getRandomColumns), ({ length }) => (length * (length + 1)) / 2);
}

export interface MixedDesign {
  readonly response: Float64Array;
  /** A column that earlier ones explain is dropped and named. */
  readonly fixed: readonly FixedTerm[];
  /** A fixed intercept for each level of a factor too large for `fixed`. It replaces the intercept. */
  readonly absorbed?: Grouping;
  readonly random: readonly RandomTerm[];
}
