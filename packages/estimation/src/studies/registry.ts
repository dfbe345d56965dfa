import type * as z from "zod";
import { ChalklineError } from "../errors/index.ts";
import {
  ENGINE_VERSION,
  parseSettings,
  Trace,
  type LineageStep,
  type ProgressListener,
  type StudyDefinition,
  type StudyInput,
} from "../registry/index.ts";
import { regression } from "./mixed-model/regression-study.ts";
import { mixedModel } from "./mixed-model/study.ts";
import { biasLab } from "./bias-lab/study.ts";
import { bias } from "./bias/study.ts";
import { coherence } from "./coherence/study.ts";
import type { MissingPart } from "./common/fields.ts";
import { sensitivity } from "./sensitivity/study.ts";
import { stability } from "./stability/study.ts";
import { tenure } from "./tenure/study.ts";

const BY_NAME = {
  stability,
  tenure,
  coherence,
  bias,
  "bias-lab": biasLab,
  sensitivity,
  "mixed-model": mixedModel,
  regression,
} as const;

export const STUDIES: readonly StudyDefinition[] = Object.values(BY_NAME).map(addSkippedTable);

/** Wraps `study.tables` to drop empty tables and append one that lists the skipped analyses. */
function addSkippedTable(study: StudyDefinition): StudyDefinition {
  return {
    ...study,
    tables: (result) => {
      const rows = ((result.missing ?? []) as MissingPart[]).map(({ part, reason }) => [part, reason]);
      const skippedTable = { title: "What the data could not support", columns: ["part", "reason"], rows };
      return [...study.tables(result), skippedTable].filter((table) => table.rows.length > 0);
    },
  };
}

/** The result of the named study, or any study's if the name is not known until run time. */
export type StudyResult<Name extends string> = Name extends keyof typeof BY_NAME
  ? z.output<(typeof BY_NAME)[Name]["result"]>
  : Record<string, unknown>;

export interface StudyRun<Name extends string = string> {
  readonly study: Name;
  readonly engineVersion: string;
  /** With every default filled in, including any seed. */
  readonly settings: Readonly<Record<string, unknown>>;
  readonly result: StudyResult<Name>;
  readonly lineage: readonly LineageStep[];
}

export function findStudy(name: string): StudyDefinition {
  const study = STUDIES.find((candidate) => candidate.name === name);
  if (study) return study;
  const names = STUDIES.map((known) => known.name).join(", ");
  throw new ChalklineError("INVALID_SETTINGS", `There is no study "${name}". The studies are ${names}.`);
}

/**
 * Runs a study. The same input and settings always give the same result.
 *
 * @param name A study, such as `stability`. docs/studies.md lists them.
 * @param input The panel, and any finished runs on it. The study fits the models that it is not given.
 * @param inputSettings The study's settings. Omitted ones take their defaults.
 * @param onProgress Called as the work advances.
 * @throws A `ChalklineError` for invalid settings, or if no part of the study can run.
 * @example
 * const { panel } = simulateDistrict({ schools: 6, years: 3 });
 * const { result } = runStudy("stability", { panel, runs: [] }, { subject: "math" });
 * console.log(result.meaning, result.missing);
 */
export function runStudy<Name extends string>(
  name: Name,
  input: StudyInput,
  inputSettings: unknown = {},
  onProgress?: ProgressListener,
): StudyRun<Name> {
  const study = findStudy(name);
  const settings = parseSettings(study.settings, inputSettings);
  const trace = new Trace(onProgress);
  // Parsing keeps NaN and infinities, which JSON and GraphQL cannot carry, from ever being stored.
  const result = study.result.parse(study.run(input, settings, trace)) as StudyResult<Name>;
  return { study: name, engineVersion: ENGINE_VERSION, settings, result, lineage: trace.steps };
}

/** The columns that a study's settings name, to pass to intake as extra columns. */
export function listStudyColumns({ leftOut, credentials }: Readonly<Record<string, unknown>>): string[] {
  return [leftOut, credentials].flatMap((names) => (names ?? []) as string[]);
}
