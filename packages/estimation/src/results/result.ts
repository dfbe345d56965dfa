import type { EstimateValues, Span } from "./estimate-columns.ts";
import type { LineageStep, ReasonCount } from "./trace.ts";
import type { ModelSummary } from "./summary.ts";
import type { UnitKind } from "../panel/index.ts";

export { GROWTH_LEVELS, type GrowthLevel, type Span, SPANS } from "./estimate-columns.ts";

/** The key that identifies an estimate within a run. */
export interface EstimateKey {
  /** The code of the teacher or school in the panel. */
  readonly unit: number;
  readonly span: Span;
  readonly year: number | null;
  readonly grade: number | null;
}

/** One unit's effect, in standard deviations of student scores. A value that does not apply is null. */
export interface Effect extends EstimateKey {
  readonly students: number;
  readonly raw: number | null;
  readonly rawSe: number | null;
  readonly estimate: number | null;
  readonly se: number | null;
  readonly reliability: number | null;
  /** Why `estimate` is null. */
  readonly withheld: string | null;
  /** The unit's connected component, numbered from 1. Null if all units are connected. */
  readonly connectedSet: number | null;
  /** The estimate's year or, if it spans years, the last in which the unit had students in it. */
  readonly lastYear: number;
  /** Codes of the schools where the unit had those students in `lastYear`: who may see the estimate. */
  readonly schools: readonly number[];
}

/** An effect with everything that a report shows beside it. */
export interface Estimate extends Effect, EstimateValues {}

/** A unit that had tested students but is not in the fit. Its values are null, and `withheld` says why. */
export interface UnratedUnit extends Estimate {
  readonly withheld: string;
}

/** All that a run's digest covers. */
export interface ModelResult<Details = object> {
  readonly unitKind: UnitKind;
  readonly subject: string;
  /** Ordered by span, year, grade, unit code. */
  readonly estimates: readonly Estimate[];
  readonly summary: ModelSummary & Details;
}

/** Counts of the outcome subject's score rows: `used` plus the rows of `exclusions` equals `read`. */
export interface RowAccounting {
  readonly read: number;
  readonly used: number;
  readonly exclusions: readonly ReasonCount[];
  /** Rows of the panel's score table, in order. */
  readonly excludedRows: Int32Array;
  /** For each of those rows, an index into `exclusions`. */
  readonly excludedReasons: Uint8Array;
}

/** A result for each of some score rows. It is student data, so no summary or estimate holds it. */
export interface StudentResults {
  /** Rows of the panel's score table, in order. */
  readonly rows: Int32Array;
  /** By header, with an entry for each of `rows`. */
  readonly columns: Readonly<Record<string, Int32Array | Float64Array>>;
}

export interface ModelRun<Details = object> {
  readonly model: string;
  readonly engineVersion: string;
  /** With every default filled in. */
  readonly settings: Readonly<Record<string, unknown>>;
  readonly result: ModelResult<Details>;
  readonly rows: RowAccounting;
  /** From the models that have a result for each student. */
  readonly students?: StudentResults;
  readonly lineage: readonly LineageStep[];
}
