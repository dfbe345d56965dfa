import { findModel, findStudy } from "@chalkline/estimation/internal";
import { formatIdentifier } from "@chalkline/reports/format";

export interface RunSettings {
  readonly kind: "MODEL" | "STUDY";
  readonly name: string;
  /** Each value is JSON. */
  readonly settingValues: readonly { readonly name: string; readonly value: string }[];
}

type SettingsSchema = ReturnType<typeof findModel>["settings"];
type Issue = NonNullable<ReturnType<SettingsSchema["safeParse"]>["error"]>["issues"][number];

const MAX_LISTED_SETTINGS = 3;
const MAX_VALUE_LENGTH = 60;

const TYPE_NAMES = new Map([
  ["number", "a number"],
  ["int", "a whole number"],
  ["boolean", "yes or no"],
  ["string", "text"],
  ["array", "a list"],
]);

function findSettingsSchema({ kind, name }: Pick<RunSettings, "kind" | "name">): SettingsSchema {
  return (kind === "MODEL" ? findModel(name) : findStudy(name)).settings;
}

function describeValue(value: unknown): string {
  if (value === null) return "not set";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value))
    return value.map(describeValue).join(typeof value[0] === "object" ? "; " : ", ") || "none";
  if (typeof value !== "object") return typeof value === "string" ? value : JSON.stringify(value);
  const fields = Object.entries(value).map(
    ([name, field]) => `${formatIdentifier(name).toLowerCase()} ${describeValue(field)}`,
  );
  return fields.join(", ") || "none";
}

/** A setting's value in words, from its JSON. */
export function describeSettingValue(json: string): string {
  return describeValue(JSON.parse(json));
}

/** Each of `settings` in words. Empty if there is none. */
export function describeSettings(settings: Readonly<Record<string, unknown>>): string {
  return Object.entries(settings)
    .map(([name, value]) => `${formatIdentifier(name).toLowerCase()}: ${describeValue(value)}`)
    .join("; ");
}

/** The settings, but for `subject`, that differ from today's defaults. Empty if there is none. */
export function describeChangedSettings(run: RunSettings): string {
  const defaults = findSettingsSchema(run).parse({});
  const changed = run.settingValues
    .filter(({ name, value }) => name !== "subject" && value !== JSON.stringify(defaults[name]))
    .map(({ name, value }) => {
      const parsed: unknown = JSON.parse(value);
      const isTable = Array.isArray(parsed) && parsed.length > 1 && typeof parsed[0] === "object";
      const text = isTable ? `${parsed.length} rows` : describeValue(parsed);
      const shortened = text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
      return `${formatIdentifier(name).toLowerCase()}: ${shortened}`;
    });
  const otherCount = changed.length - MAX_LISTED_SETTINGS;
  return [...changed.slice(0, MAX_LISTED_SETTINGS), ...(otherCount > 0 ? [`${otherCount} more`] : [])].join(
    "; ",
  );
}

function describeIssue(issue: Issue): string {
  const isNumeric = "origin" in issue && issue.origin === "number";
  if (issue.code === "invalid_type" && TYPE_NAMES.has(issue.expected))
    return `must be ${TYPE_NAMES.get(issue.expected)}`;
  if (issue.code === "invalid_value") return `must be one of: ${issue.values.map(String).join(", ")}`;
  if (issue.code === "too_small" && isNumeric)
    return `must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}`;
  if (issue.code === "too_big" && isNumeric)
    return `must be ${issue.inclusive ? "at most" : "below"} ${issue.maximum}`;
  return `is not valid: ${issue.message.charAt(0).toLowerCase()}${issue.message.slice(1)}`;
}

/** A sentence for each invalid one of `settings`, which names it by its field's label. */
export function listSettingErrors(entry: Pick<RunSettings, "kind" | "name">, settings: unknown): string[] {
  const issues = findSettingsSchema(entry).safeParse(settings).error?.issues ?? [];
  return issues.map((issue) => {
    const [name = "settings", ...keys] = issue.path;
    const parts = keys.map((key) => (typeof key === "number" ? `item ${key + 1}` : String(key)));
    const label = formatIdentifier(String(name)) + (parts.length > 0 ? ` (${parts.join(", ")})` : "");
    return `${label} ${describeIssue(issue)}.`;
  });
}
