import { ChalklineError } from "../errors/index.ts";
import { type Panel, UNIT_KIND_DEFINITIONS } from "../panel/index.ts";
import {
  ENGINE_VERSION,
  type FitCache,
  migrateResult,
  parseSettings,
  Trace,
  type ProgressListener,
} from "../registry/index.ts";
import { ExclusionTracker, SCALE_CACHE_KEY, subjectSettings } from "../sample/index.ts";
import type { FittedEffect, FittedRun, ModelFit } from "./common/model-fit.ts";
import { ALL_MODELS, findModel, type ModelDetails, modelSummary } from "./registry.ts";
import { computeDiagnostics } from "./report/diagnostics.ts";
import { sortInReportOrder, reportEstimates } from "./report/estimates.ts";
import { checkFairness } from "./report/fairness.ts";
import { reportSettings } from "./report/settings.ts";
import type { ModelRun } from "../results/result.ts";
import type { ModelSummary } from "../results/summary.ts";

/** What the settings of every model have in common. */
const commonSettings = reportSettings.extend(subjectSettings.shape).loose();

/**
 * Fits a model, and returns its estimates, row counts and lineage as plain data.
 *
 * @param name A model, such as `teacher-year`. docs/models.md lists them.
 * @param panel From `loadPanel` or `simulateDistrict`.
 * @param settings The model's settings. Omitted ones take their defaults, and an unknown name is an error.
 * @param onProgress Called as the work advances.
 * @throws A `ChalklineError` for invalid settings, or for data that cannot support the model.
 * @example
 * const { panel } = simulateDistrict({ schools: 6, years: 3 });
 * const { result } = runModel("teacher-year", panel, { subject: "reading" });
 * console.log(result.estimates[0].unitId, result.estimates[0].estimate);
 */
export function runModel(
  name: string,
  panel: Panel,
  settings: unknown = {},
  onProgress?: ProgressListener,
): ModelRun<ModelDetails> {
  return fitModel(name, panel, settings, onProgress).run;
}

/**
 * Fits a model as `runModel` does, and keeps the state that `explainEstimate` needs beside the `run`.
 *
 * @param name A model, such as `teacher-year`. docs/models.md lists them.
 * @param panel From `loadPanel` or `simulateDistrict`.
 * @param inputSettings The model's settings. Omitted ones take their defaults, and an unknown name is an error.
 * @param onProgress Called as the work advances.
 * @throws A `ChalklineError` for invalid settings, or for data that cannot support the model.
 * @example
 * const { panel } = simulateDistrict({ schools: 6, years: 3 });
 * const fitted = fitModel("teacher-hlm", panel, { subject: "math" });
 * console.log(fitted.run.rows.used, fitted.run.result.summary.converged);
 */
export function fitModel(
  name: string,
  panel: Panel,
  inputSettings: unknown = {},
  onProgress?: ProgressListener,
): FittedRun<ModelDetails> {
  return fitWithTrace(name, panel, inputSettings, new Trace(onProgress));
}

/** Models of one fit group share intermediate fits, so a `ModelFitter` should get their runs in succession. */
export function getFitGroup(name: string): number {
  const { unitKind, details } = findModel(name);
  return ALL_MODELS.findIndex((model) => model.unitKind === unitKind && model.details === details);
}

/** Fits many runs on one panel, with the results of `fitModel`. It keeps the fits of the latest fit group only. */
export class ModelFitter {
  readonly panel: Panel;
  private readonly cache: FitCache = new Map();
  private fitGroup = -1;

  constructor(panel: Panel) {
    this.panel = panel;
  }

  fitModel(name: string, settings: unknown): FittedRun<ModelDetails> {
    const { cache, fitGroup } = this;
    this.fitGroup = getFitGroup(name);
    if (this.fitGroup !== fitGroup)
      for (const key of cache.keys()) if (key !== SCALE_CACHE_KEY) cache.delete(key);
    return fitWithTrace(name, this.panel, settings, new Trace(undefined, cache));
  }
}

function fitWithTrace(
  name: string,
  panel: Panel,
  inputSettings: unknown,
  trace: Trace,
): FittedRun<ModelDetails> {
  const model = findModel(name);
  const settings = parseSettings(model.settings, inputSettings);
  const common = parseSettings(commonSettings, settings);
  if (common.outerLevelCut <= common.levelCut)
    throw new ChalklineError("INVALID_SETTINGS", "Invalid settings. outerLevelCut must be above levelCut.");

  const fit = model.fit(panel, settings, trace);

  trace.progress({ phase: "report", message: "Ranking the estimates" });
  const effects: readonly FittedEffect[] = sortInReportOrder(fit.effects);
  const unitIds = UNIT_KIND_DEFINITIONS[model.unitKind].getIds(panel);
  const estimates = reportEstimates(effects, unitIds, common);
  trace.record({
    name: "report",
    description: "Gave each estimate its interval, percentile rank and growth level.",
    rowsIn: effects.length,
    rowsOut: estimates.length,
    details: { withheld: estimates.filter(({ withheld }) => withheld !== null).length },
  });
  const summary = { ...buildSummary(fit), fairness: checkFairness(panel, effects, estimates) };
  const run = {
    model: model.name,
    engineVersion: ENGINE_VERSION,
    settings,
    result: { unitKind: model.unitKind, subject: common.subject, estimates, summary },
    rows: ExclusionTracker.buildAccounting(fit.samples.map(({ tracker }) => tracker)),
    ...(fit.students && { students: fit.students }),
    lineage: trace.steps,
  };
  return { run, panel, fit: { ...fit, effects } };
}

function buildSummary(fit: ModelFit): Omit<ModelSummary, "fairness"> & ModelDetails {
  const { samples, summary } = fit;
  const mergeLists = (list: "labels" | "notes"): string[] => [
    ...new Set([...samples.flatMap((sample) => sample[list]), ...(summary[list] ?? [])]),
  ];
  return {
    // Every list starts empty, and every nullable field null.
    ...(migrateResult(modelSummary, {}) as ModelSummary & ModelDetails),
    converged: true,
    singular: false,
    ...summary,
    labels: [...(summary.converged === false ? ["not converged"] : []), ...mergeLists("labels")],
    notes: mergeLists("notes"),
    diagnostics: computeDiagnostics(fit),
  };
}
