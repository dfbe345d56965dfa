import { parseSettingsSchema, readSettings, type Setting } from "../settings/schema.ts";
import type { Draft } from "./draft.ts";
import type { ReadOptionsInput } from "./preview.ts";

/** Options whose label and command-line flag do not follow from their name. */
const NAMED_OPTIONS: Readonly<Partial<Record<string, { label: string; flag?: string }>>> = {
  ids: { label: "School and teacher ids" },
  dateOrder: { label: "Order in dates" },
  placeholderScores: { label: "Codes for no score", flag: "placeholder" },
  detectPlaceholders: { label: "Detect placeholder scores", flag: "no-detect-placeholders" },
  extraColumns: { label: "Further columns to keep", flag: "keep" },
};

/** A control for each read option of the server, set to the draft's value. */
export function listOptionSettings({
  optionsSchema,
  options,
}: Pick<Draft, "optionsSchema" | "options">): Setting[] {
  const values = JSON.parse(options) as Record<string, unknown>;
  return parseSettingsSchema(optionsSchema).map((setting) => ({
    ...setting,
    label: NAMED_OPTIONS[setting.name]?.label,
    initial:
      values[setting.name] == null ? setting.initial : [values[setting.name]].flat().map(String).join(", "),
  }));
}

/** Whether `message` asks for an option. Intake names it by its flag, which is singular for a list. */
export function isOptionRequested(name: string, message: string): boolean {
  const flag = NAMED_OPTIONS[name]?.flag ?? name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  return message.matchAll(/--([a-z][a-z-]*)/g).some(([, named]) => flag === named || flag === `${named}s`);
}

/** The draft's options with the changes in `form`, as GraphQL input. */
export function buildOptionsInput(
  draft: Pick<Draft, "optionsSchema" | "options">,
  form?: FormData,
): ReadOptionsInput {
  const settings = listOptionSettings(draft);
  const values = {
    ...(JSON.parse(draft.options) as Record<string, unknown>),
    ...(form && readSettings(settings, form)),
  };
  const toEnumValue = (value: unknown): unknown =>
    Array.isArray(value)
      ? value.map(toEnumValue)
      : typeof value === "string"
        ? value.replaceAll("-", "_").toUpperCase()
        : value;
  return Object.fromEntries(
    settings.map(({ name, choices }) => [name, choices ? toEnumValue(values[name]) : values[name]]),
  );
}
