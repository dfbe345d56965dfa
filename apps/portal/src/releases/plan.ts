import { getVariants, isInDefaultPlan, MODELS } from "@chalkline/estimation/internal";
import { getFieldText, getFieldTexts } from "../components/form-data.ts";
import { formatSettingValue, parseSettingsSchema, readSettings, type Setting } from "../settings/schema.ts";

type Settings = Readonly<Record<string, unknown>>;

/** A release's plan, as `createRelease` takes it. */
export interface Plan {
  /** Applied to every model that has a setting of that name. */
  readonly settings?: Settings;
  /** The default models, if omitted. */
  readonly models?: readonly { readonly model: string; readonly settings?: Settings }[];
}

interface ModelSchema {
  readonly name: string;
  readonly settingsSchema: string;
}

/** The plan runs each subject and variant, so one value for all of its models would contradict it. */
const EXPANDED_SETTINGS = ["subject", ...MODELS.flatMap((model) => getVariants(model)?.setting ?? [])];

export function listPlannedModels({ models }: Plan): string[] {
  return [
    ...new Set(models?.map(({ model }) => model) ?? MODELS.filter(isInDefaultPlan).map(({ name }) => name)),
  ];
}

/** One field for each setting name of `models`, set to the plan's value. Blank leaves each model its default. */
export function listSharedSettings(models: readonly ModelSchema[], plan: Plan): Setting[] {
  const settings = models.flatMap(({ settingsSchema }) => parseSettingsSchema(settingsSchema));
  return [...Map.groupBy(settings, ({ name }) => name).values()]
    .filter(([{ name }]) => !EXPANDED_SETTINGS.includes(name))
    .map((sameName) => {
      const [setting] = sameName;
      const defaults = new Set(sameName.map(({ initial }) => initial));
      const defaultText = { true: "yes", false: "no" }[setting.initial] ?? setting.initial;
      const note =
        defaults.size > 1 ? " The default depends on the model." : defaultText && ` Default: ${defaultText}.`;
      return {
        ...setting,
        description: `${setting.description ?? ""}${defaultText === "[]" ? "" : note}`,
        nullable: true,
        required: false,
        initial: formatSettingValue(plan.settings?.[setting.name], setting.kind),
      };
    });
}

/** The form's initial plan, from its `plan` field, with the models and settings that the form changed. */
export function readPlan(models: readonly ModelSchema[], form: FormData): Plan {
  const initial = JSON.parse(getFieldText(form, "plan")) as Plan;
  const changes = readSettings(listSharedSettings(models, initial), form);
  const settings = Object.fromEntries(
    Object.entries({ ...initial.settings, ...changes }).filter(([name]) => changes[name] !== null),
  );
  const chosen = getFieldTexts(form, "models");
  if (new Set(chosen).symmetricDifference(new Set(listPlannedModels(initial))).size === 0)
    return { ...initial, settings };
  const entries = Map.groupBy(initial.models ?? [], ({ model }) => model);
  return { settings, models: chosen.flatMap((model) => entries.get(model) ?? { model }) };
}
