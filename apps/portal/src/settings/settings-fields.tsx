import { formatIdentifier } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { InputField, SelectField, TextAreaField, buildOptions } from "../components/fields.tsx";
import type { RunSettings } from "./describe.ts";
import { formatSettingValue, getFieldName, parseSettingsSchema, type Setting } from "./schema.ts";

const YES_OR_NO = [
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
];

export function SettingField({
  setting,
  value,
  subjects,
}: {
  setting: Setting;
  value: string;
  subjects: readonly string[];
}): ReactNode {
  const { name, description, kind, list, choices, nullable, required, initial } = setting;
  const field = {
    label: setting.label ?? formatIdentifier(name),
    name: getFieldName(setting),
    defaultValue: value,
    required,
    hint: description,
  };
  if (name === "formula") return <TextAreaField {...field} spellCheck={false} />;
  if (kind === "json") return <TextAreaField {...field} hint={`${description} Written as JSON.`} />;
  if (list) {
    const allowed = choices ? ` Any of: ${choices.join(", ")}.` : "";
    return <InputField {...field} hint={`${description}${allowed} Separate with commas.`} />;
  }
  const offered =
    name === "subject" && subjects.length > 0
      ? [...new Set([initial, value, ...subjects])].filter(Boolean)
      : choices;
  const options = kind === "boolean" ? YES_OR_NO : offered && buildOptions(offered);
  const optional = nullable || (!required && initial === "");
  if (options) return <SelectField {...field} options={options} blank={optional ? "Not set" : undefined} />;
  return <InputField {...field} inputMode={kind === "number" ? "decimal" : undefined} />;
}

interface SettingsFieldsProps {
  /** A model's or study's settings, as JSON Schema. */
  readonly schema: string;
  /** The subjects of the chosen dataset. */
  readonly subjects?: readonly string[];
  /** An earlier run's settings, to fill in in place of the defaults. */
  readonly values?: RunSettings["settingValues"];
  /** Fields to put first, such as the dataset. */
  readonly children?: ReactNode;
}

/** The fields of any model or study. Those with a default are folded away. */
export function SettingsFields({
  schema,
  subjects = [],
  values = [],
  children,
}: SettingsFieldsProps): ReactNode {
  const settings = parseSettingsSchema(schema);
  const essential = settings.filter(
    ({ name, required }) => required || name === "subject" || name === "formula",
  );
  const optionalSettings = settings.filter((setting) => !essential.includes(setting));
  const getValue = ({ name, kind, initial }: Setting): string => {
    const earlier = values.find((each) => each.name === name);
    return earlier ? formatSettingValue(JSON.parse(earlier.value), kind) : initial;
  };
  const hasChangedSetting = optionalSettings.some((setting) => getValue(setting) !== setting.initial);
  const renderFields = (group: readonly Setting[], first?: ReactNode): ReactNode => (
    <div className="fields">
      {first}
      {group.map((setting) => (
        <SettingField key={setting.name} setting={setting} value={getValue(setting)} subjects={subjects} />
      ))}
    </div>
  );
  return (
    <>
      {(children ?? essential.length > 0) && renderFields(essential, children)}
      {optionalSettings.length > 0 && (
        <details open={essential.length === 0 || hasChangedSetting}>
          <summary>Settings with a default ({optionalSettings.length})</summary>
          {renderFields(optionalSettings)}
        </details>
      )}
    </>
  );
}
