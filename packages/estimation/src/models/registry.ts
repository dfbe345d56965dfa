import * as z from "zod";
import { ChalklineError } from "../errors/index.ts";
import { parseSettings } from "../registry/index.ts";
import { commonSummary } from "../results/summary.ts";
import { columnNames } from "../sample/index.ts";
import { districtYear, schoolYear, teacherYear } from "./annual/model.ts";
import { schoolCohort } from "./cohort/model.ts";
import type { ModelDefinition } from "./common/model-fit.ts";
import { districtComposite, schoolComposite, teacherComposite } from "./composite/model.ts";
import { teacherDrift } from "./drift/model.ts";
import { teacherHlm } from "./hlm/model.ts";
import { teacherLayered } from "./layered/model.ts";
import { districtPercentile, schoolPercentile, teacherPercentile } from "./percentile/model.ts";
import { projection } from "./projection/model.ts";

const DEFINITIONS = [
  teacherHlm,
  teacherYear,
  teacherDrift,
  schoolYear,
  schoolCohort,
  teacherComposite,
  schoolComposite,
  districtYear,
  districtComposite,
  teacherLayered,
  teacherPercentile,
  schoolPercentile,
  districtPercentile,
] as const;

/** The models that rate teachers, schools or districts. */
export const MODELS: readonly ModelDefinition[] = DEFINITIONS;

/** Those, and the models whose only results are for students. */
export const ALL_MODELS: readonly ModelDefinition[] = [...MODELS, projection];

type DetailsConsumer<Definition> =
  Definition extends ModelDefinition<z.ZodObject, infer Details> ? (details: Details) => void : never;

/** The intersection of all models' details. */
export type ModelDetails =
  DetailsConsumer<(typeof DEFINITIONS)[number] | typeof projection> extends (details: infer Details) => void
    ? Details
    : never;

/** The common fields and all models' details. A run leaves the details of other models empty. */
export const modelSummary = commonSummary
  .extend(Object.assign({}, ...ALL_MODELS.map(({ details }) => details?.shape)) as object)
  .meta({ id: "ModelSummary", description: "What a run found, apart from each unit's estimate." });

export function findModel(name: string): ModelDefinition {
  const model = ALL_MODELS.find((item) => item.name === name);
  if (model) return model;
  const names = ALL_MODELS.map((item) => item.name).join(", ");
  throw new ChalklineError("INVALID_SETTINGS", `There is no model "${name}". The models are: ${names}.`);
}

const namedColumns = z.object({
  enrolmentColumns: columnNames.default([]),
  addCovariates: columnNames.default([]),
  teacherCharacteristics: columnNames.default([]),
});

/**
 * Lists the columns that a model's settings name, to pass to `loadPanel` as `extraColumns`.
 *
 * @param name A model, such as `teacher-year`.
 * @param settings The model's settings.
 * @throws A `ChalklineError` with code `INVALID_SETTINGS`.
 * @example
 * console.log(listModelColumns("teacher-year", { addCovariates: ["days_absent"] }));
 */
export function listModelColumns(name: string, settings: unknown): string[] {
  return Object.values(namedColumns.parse(parseSettings(findModel(name).settings, settings))).flat();
}
