import type { SourceLine } from "../panel/index.ts";
import type { Estimate } from "./result.ts";

export interface TestScore {
  readonly subject: string;
  readonly year: number;
  /** Null for a test without a grade. */
  readonly grade: number | null;
  /** In scale-score points, as in the file. */
  readonly score: number;
  /** In standard deviations of that test. */
  readonly standardised: number;
  readonly source: SourceLine;
}

/** One score that an estimate rests on. */
export interface CountedStudent {
  /** Codes in the panel. */
  readonly student: number;
  readonly school: number;
  /** The row of the panel's score table. */
  readonly row: number;
  /** Index into `Explanation.parts`. */
  readonly part: number;
  readonly actual: TestScore;
  readonly priors: readonly TestScore[];
  /** What the model expects with an average teacher or school, in standard deviations. */
  readonly predicted: number;
  /** The same in scale-score points. */
  readonly predictedScore: number;
  /** In a percentile model, whose growth is this percentile's normal quantile. Otherwise null. */
  readonly growthPercentile: number | null;
  /** The unit's share of the student. */
  readonly share: number;
  /** The score's weight within its part: the share, which the layered model multiplies by a precision. */
  readonly weight: number;
  /** The roster's line, where a roster made the link. */
  readonly link: SourceLine | null;
  /** This score's part of the estimate. */
  readonly contribution: number;
}

/** A student of the unit, in the years that the estimate covers, whom it does not count. */
export interface LeftOutStudent {
  readonly student: number;
  /** MISSING where the student has no row in the score file. */
  readonly school: number;
  readonly subject: string;
  readonly year: number;
  readonly grade: number | null;
  readonly reason: string;
  readonly source: SourceLine;
}

/** A class, a grade in a year, or a cohort: scores that are averaged before they are weighted. */
export interface ExplainedPart {
  readonly subject: string;
  readonly year: number;
  readonly grade: number | null;
  readonly students: number;
  /** The mean of actual less predicted score, weighted by shares. */
  readonly growth: number;
  /** With shrinkage, so the parts' weights leave a remainder, which goes to the average of 0. */
  readonly weight: number;
  /** `weight` times `growth`. */
  readonly contribution: number;
}

export interface ArithmeticStep {
  readonly name: string;
  /** One plain sentence on how the value is found. */
  readonly description: string;
  readonly value: number;
  /** The single year whose students `value` describes, which suppression follows. Null for any other step. */
  readonly year: number | null;
}

export interface YearWeight {
  readonly year: number;
  readonly weight: number;
}

/** The contributions of `counted`, and those of `parts`, each add up to the estimate, or to 0 if it is withheld. */
export interface Explanation {
  readonly estimate: Estimate;
  readonly counted: readonly CountedStudent[];
  readonly leftOut: readonly LeftOutStudent[];
  readonly parts: readonly ExplainedPart[];
  readonly yearWeights: readonly YearWeight[];
  readonly steps: readonly ArithmeticStep[];
}
