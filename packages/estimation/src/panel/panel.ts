import type { Column } from "./column.ts";

/** Why intake excludes a row from every model. A table's `setAside` column indexes this list. */
export const SET_ASIDE_REASONS = [
  "",
  "marked invalid",
  "repeated row",
  "retest",
  "conflicting grades",
  "placeholder score",
  "incomplete row",
  "zero share",
  "repeated link",
  "conflicting rows",
  "corrected",
  "another term",
  "another test",
  "shared student id",
  "score off the scale",
  "not enrolled with the teacher",
  "total row",
] as const;

/** The `setAside` value of a row that models may use. */
export const USABLE = 0;

/** Rows with their source file and line. */
export interface SourcedRows {
  readonly length: number;
  /** Index into `Panel.files`. */
  readonly file: Uint16Array;
  /** Counted from 1, as an editor shows it. */
  readonly line: Uint32Array;
  /** A row that is set aside may have MISSING as its student, school, teacher or grade. */
  readonly setAside: Uint8Array;
}

/** Ordered by student, year, subject. At most one usable row has each key, and it comes first. */
export interface ScoreTable extends SourcedRows {
  readonly student: Int32Array;
  /** The year in which the school year ends. */
  readonly year: Int16Array;
  readonly subject: Uint8Array;
  /** Kindergarten is 0, and pre-kindergarten −1. */
  readonly grade: Int8Array;
  /** NaN where the student has no score. */
  readonly score: Float64Array;
  readonly school: Int32Array;
  readonly teacher?: Int32Array;
  readonly class?: Int32Array;
  readonly csem?: Float64Array;
  /** Covariates by their contract names. The flags `frl`, `ell` and `iep` use the labels "no" and "yes". */
  readonly attributes: ReadonlyMap<string, Column>;
}

/** Ordered by student, year, subject, teacher. At most one usable row has each key. */
export interface RosterTable extends SourcedRows {
  readonly student: Int32Array;
  readonly year: Int16Array;
  readonly subject: Uint8Array;
  readonly teacher: Int32Array;
  readonly class?: Int32Array;
  /** In (0, 1]. One student's usable shares in a year and subject add up to at most 1. */
  readonly share: Float64Array;
}

/** Facts about teachers or schools by year, ordered by unit, year. At most one usable row has each key. */
export interface UnitYearTable extends SourcedRows {
  readonly unit: Int32Array;
  readonly year: Int16Array;
  /** By contract name: the three kinds of experience are numeric; `tenured` and `principal_id` are factors. */
  readonly attributes: ReadonlyMap<string, Column>;
}

/** Anyone's published ratings, ordered by unit, subject, year, grade. Empty numbers are NaN. */
export interface RatingTable extends SourcedRows {
  /** Index into `Dictionaries.ratedUnits`. */
  readonly unit: Int32Array;
  readonly subject: Uint8Array;
  readonly year: Int16Array;
  readonly estimate: Float64Array;
  readonly grade?: Int8Array;
  readonly se?: Float64Array;
  readonly students?: Float64Array;
  readonly percentile?: Float64Array;
  readonly multiYearEstimate?: Float64Array;
  readonly multiYearSe?: Float64Array;
}

/** The ids, as typed in the files, that the tables' codes stand for. */
export interface Dictionaries {
  readonly students: readonly string[];
  readonly teachers: readonly string[];
  readonly schools: readonly string[];
  readonly classes: readonly string[];
  readonly subjects: readonly string[];
  readonly ratedUnits: readonly string[];
}

/**
 * A checked dataset in canonical order: the same rows give the same codes and the same order however the
 * files were sorted. Computations order by code and never by id, so swapping ids for pseudonyms changes no number.
 */
export interface Panel {
  /** Names of the source files, without their directories. */
  readonly files: readonly string[];
  readonly ids: Dictionaries;
  /** By code; null where the files give no name. Students' names are never kept. */
  readonly teacherNames: readonly (string | null)[];
  readonly schoolNames: readonly (string | null)[];
  /** By code of the scores' `district_id` attribute. Absent if the files name no district. */
  readonly districtNames?: readonly (string | null)[];
  /** Has no rows in a dataset of ratings alone. */
  readonly scores: ScoreTable;
  readonly roster?: RosterTable;
  readonly teacherYears?: UnitYearTable;
  readonly schoolYears?: UnitYearTable;
  readonly ratings?: RatingTable;
}
