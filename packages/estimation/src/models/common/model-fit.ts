import type * as z from "zod";
import type { Panel, UnitKind } from "../../panel/index.ts";
import type { Trace } from "../../results/trace.ts";
import type { GrowthSample } from "../../sample/index.ts";
import type { ArithmeticStep } from "../../results/explanation.ts";
import type { AddedColumnName, AddedColumnValues, Span } from "../../results/estimate-columns.ts";
import type { Effect, ModelRun, StudentResults } from "../../results/result.ts";
import type { ModelSummary } from "../../results/summary.ts";
import type { ScoreBlock, ScoreGroup } from "./score-block.ts";

/** The estimate is the sum, over the effect's groups, of weight times growth. */
export interface Derivation {
  readonly weights: readonly number[];
  readonly steps: readonly ArithmeticStep[];
}

export interface FittedEffect extends Omit<Effect, "lastYear" | "schools"> {
  readonly groups: readonly ScoreGroup[];
  /** The groups that determine `lastYear` and `schools`, if not `groups`: a forecast is computed from other years. */
  readonly ownGroups?: readonly ScoreGroup[];
  /** The values of the model's `addedColumns`. */
  readonly addedValues?: AddedColumnValues;
  /** Standard deviations of student scores in one unit of the estimate, if not 1. */
  readonly scoreSdsPerUnit?: number;
  derive(): Derivation;
}

/** Which estimate a score row would belong to, had it been counted. */
export interface Coverage {
  readonly span: Span;
  readonly byGrade: boolean;
  /** The year under which the row falls, or null if the model never takes such a row as an outcome. */
  readonly getYear?: (row: number) => number | null;
  /** Years from the data's first year to the earliest one that can have an estimate. */
  readonly leadYears: number;
  /** Why a unit has no estimate although its scores were used. */
  readonly usedButUnrated?: string;
}

export interface ModelFit<Details = object> {
  readonly effects: readonly FittedEffect[];
  /** `samples` and `blocks` have one entry for each subject. */
  readonly samples: readonly GrowthSample[];
  readonly blocks: readonly ScoreBlock[];
  readonly coverage: Coverage;
  readonly students?: StudentResults;
  readonly summary: Partial<Omit<ModelSummary, "diagnostics" | "fairness">> & Details;
}

/** A run with the in-memory state that `explainEstimate` needs. Reuse it across calls. */
export interface FittedRun<Details = object> {
  readonly run: ModelRun<Details>;
  readonly panel: Panel;
  /** Its effects are in the order of the run's estimates. */
  readonly fit: ModelFit;
}

/** What the portal may show from a model's runs. Pages read this, and never a model's name. */
export interface ModelPresentation {
  /** Where several models' runs are published, the lowest is shown first. */
  readonly priority: number;
  /** Whether an annual estimate is predicted from the unit's other years. */
  readonly isForecast: boolean;
  /** The sections that show the model's details, each named after its main field. */
  readonly sections: readonly (
    "cells" | "autocovariances" | "cohorts" | "percentileTests" | "projection" | "layeredCohorts"
  )[];
}

/** The command, the GraphQL inputs, the portal's forms and the reference docs are all made from this entry. */
export interface ModelDefinition<Settings extends z.ZodObject = z.ZodObject, Details = object> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly unitKind: UnitKind;
  readonly settings: Settings;
  /** The fields that it adds to the summary. Each is a list or nullable, since it is empty in other models' runs. */
  readonly details?: z.ZodObject & z.ZodType<Details>;
  /** The optional estimate columns that it computes. */
  readonly addedColumns?: readonly AddedColumnName[];
  readonly presentation: ModelPresentation;
  fit(panel: Panel, settings: z.output<Settings>, trace: Trace): ModelFit<Details>;
}

export function createStep(name: string, description: string, value: number): ArithmeticStep {
  return { name, description, value, year: null };
}

/** A step for one year's students, named `label` followed by `year`. It is suppressed together with them. */
export function createYearStep(
  label: string,
  year: number,
  description: string,
  value: number,
): ArithmeticStep {
  return { name: `${label} ${year}`, description, value, year };
}
