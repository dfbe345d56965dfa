import {
  ChalklineError,
  findModel,
  getVariants,
  isInDefaultPlan,
  isPriorTermSubject,
  type ModelDefinition,
  MODELS,
  type Panel,
  parseSettings,
  UNIT_KIND_DEFINITIONS,
} from "@chalkline/estimation/internal";
import * as z from "zod";

const MAX_PLAN_ENTRIES = 50;
const MAX_PLANNED_RUNS = 200;
/** An effect is relative to the other units', so one unit alone has none. */
const MIN_UNIT_COUNT = 2;

const settingsSchema = z.record(z.string(), z.unknown()).default({});

const planSchema = z.strictObject({
  /** Applied to every model that has a setting of that name. */
  settings: settingsSchema,
  /** The registry's default models, if omitted. */
  models: z
    .array(z.strictObject({ model: z.string(), settings: settingsSchema }))
    .min(1)
    .max(MAX_PLAN_ENTRIES)
    .optional(),
});

/** Names models and settings, and no dataset, so that it holds for next year's subjects and grades as well. */
export type ReleasePlan = z.output<typeof planSchema>;

type Settings = Readonly<Record<string, unknown>>;

export interface PlannedRun {
  readonly name: string;
  readonly settings: Settings;
}

const DEFAULT_MODELS = MODELS.filter(isInDefaultPlan);

function listEntries(
  plan: ReleasePlan,
  defaultModels: readonly ModelDefinition[],
): { model: ModelDefinition; settings: Settings }[] {
  const entries = plan.models ?? defaultModels.map(({ name }) => ({ model: name, settings: {} }));
  return entries.map(({ model: name, settings }) => {
    const model = findModel(name);
    const shared = Object.entries(plan.settings).filter(([key]) => Object.hasOwn(model.settings.shape, key));
    return { model, settings: { ...Object.fromEntries(shared), ...settings } };
  });
}

/** Validates a plan's shape, models and settings. */
export function parsePlan(input: unknown): ReleasePlan {
  const plan = parseSettings(planSchema, input);
  const entries = listEntries(plan, DEFAULT_MODELS);
  for (const { model, settings } of entries) parseSettings(model.settings, settings);
  const unusedKey = Object.keys(plan.settings).find(
    (key) => !entries.some(({ model }) => Object.hasOwn(model.settings.shape, key)),
  );
  if (unusedKey === undefined) return plan;
  throw new ChalklineError("INVALID_SETTINGS", `No model of the plan has a setting "${unusedKey}".`);
}

function expandEntry(panel: Panel, model: ModelDefinition, settings: Settings): Settings[] {
  const coversAllSubjects = model.settings.parse({}).subject === "all";
  const bySubject =
    "subject" in settings || coversAllSubjects
      ? [settings]
      : panel.ids.subjects
          .filter((subject) => !isPriorTermSubject(subject))
          .map((subject) => ({ ...settings, subject }));
  const variants = getVariants(model);
  if (!variants || variants.setting in settings) return bySubject;
  return bySubject.flatMap((one) => {
    const values = variants.list(panel, String(one.subject));
    // With no variant in the data, the default one is tried, so that the release reports why it failed.
    return values.length > 0 ? values.map((value) => ({ ...one, [variants.setting]: value })) : [one];
  });
}

/** Lists a run for each of the plan's models, in each subject and variant of `panel` that the plan leaves open. */
export function expandPlan(plan: ReleasePlan, panel: Panel): PlannedRun[] {
  const defaultModels = DEFAULT_MODELS.filter(
    ({ unitKind }) => UNIT_KIND_DEFINITIONS[unitKind].getIds(panel).length >= MIN_UNIT_COUNT,
  );
  const runs = listEntries(plan, defaultModels).flatMap(({ model, settings }) =>
    expandEntry(panel, model, settings).map((expanded) => ({ name: model.name, settings: expanded })),
  );
  if (runs.length <= MAX_PLANNED_RUNS) return runs;
  throw new ChalklineError(
    "LIMIT_EXCEEDED",
    `The plan has ${runs.length} runs on this dataset, and a release can have at most ${MAX_PLANNED_RUNS}.`,
  );
}
