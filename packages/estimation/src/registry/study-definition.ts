import type * as z from "zod";
import type { ModelResult } from "../results/result.ts";
import type { Panel } from "../panel/index.ts";
import type { Trace } from "../results/trace.ts";

/** A finished model run that a study reads. */
export interface SourceRun {
  readonly model: string;
  readonly settings: Readonly<Record<string, unknown>>;
  readonly result: ModelResult;
}

export interface StudyInput {
  /** Absent for a study that simulates its own data. */
  readonly panel?: Panel;
  /** Runs on that panel. A study fits any model that it needs and is not given. */
  readonly runs: readonly SourceRun[];
  /** The engine version whose defaults apply to the models that the study fits. If omitted, the current one. */
  readonly engineVersion?: string;
}

/** A result as a person reads it in a terminal or a spreadsheet. */
export interface ResultTable {
  readonly title: string;
  readonly columns: readonly string[];
  readonly rows: readonly (readonly (string | number | null)[])[];
}

/** The command, the GraphQL types, the portal's forms and the reference docs are all made from this entry. */
export interface StudyDefinition<
  Settings extends z.ZodObject = z.ZodObject,
  Result extends z.ZodObject = z.ZodObject,
> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly needsData: boolean;
  /** How many of `StudyInput.runs` it reads. One, if omitted. */
  readonly sourceRuns?: "none" | "several";
  readonly settings: Settings;
  readonly result: Result;
  run(input: StudyInput, settings: z.output<Settings>, trace: Trace): z.output<Result>;
  tables(result: z.output<Result>): ResultTable[];
}
