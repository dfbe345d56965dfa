/** The code of an empty cell in any column of dictionary codes. */
export const MISSING = -1;

/** Text values as codes into `labels`. */
export interface Factor {
  readonly kind: "factor";
  readonly codes: Int32Array;
  readonly labels: readonly string[];
}

/** Numbers, with NaN for an empty cell. */
export interface Numeric {
  readonly kind: "numeric";
  readonly values: Float64Array;
}

export type Column = Factor | Numeric;

/** Named columns of one length: what a formula is fitted to. */
export interface Frame {
  readonly length: number;
  readonly columns: ReadonlyMap<string, Column>;
}
