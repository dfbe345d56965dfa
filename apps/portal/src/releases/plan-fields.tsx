import { formatList } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import type { ResultOf } from "../api/graphql.ts";
import { CheckField } from "../components/fields.tsx";
import type { MODELS } from "../runs/models.ts";
import { describeSettings } from "../settings/describe.ts";
import type { Setting } from "../settings/schema.ts";
import { SettingField } from "../settings/settings-fields.tsx";
import { listPlannedModels, listSharedSettings, type Plan } from "./plan.ts";

interface PlanFieldsProps {
  readonly models: ResultOf<typeof MODELS>["models"];
  readonly plan: Plan;
}

function SharedSettings({ title, settings }: { title: string; settings: readonly Setting[] }): ReactNode {
  return (
    settings.length > 0 && (
      <details open={settings.some(({ initial }) => initial !== "")}>
        <summary>
          {title} ({settings.length})
        </summary>
        <div className="stack">
          <p className="muted">Each applies to every model that has it. A blank keeps the default.</p>
          <div className="fields">
            {settings.map((setting) => (
              <SettingField key={setting.name} setting={setting} value={setting.initial} subjects={[]} />
            ))}
          </div>
        </div>
      </details>
    )
  );
}

/** The controls that edit a release's plan. `readPlan` reads them. */
export function PlanFields({ models, plan }: PlanFieldsProps): ReactNode {
  const plannedNames = listPlannedModels(plan);
  const plannedSettings = listSharedSettings(
    models.filter(({ name }) => plannedNames.includes(name)),
    plan,
  );
  const otherSettings = listSharedSettings(models, plan).filter(
    ({ name }) => !plannedSettings.some((setting) => setting.name === name),
  );
  const describeOwnSettings = (name: string): string => {
    const texts = (plan.models ?? [])
      .filter(({ model }) => model === name)
      .map(({ settings: { subject, ...others } = {} }) =>
        [subject, describeSettings(others)].filter(Boolean).join(" with "),
      )
      .filter(Boolean);
    return texts.length > 0 ? ` (${formatList(texts)})` : "";
  };
  return (
    <>
      <input type="hidden" name="plan" value={JSON.stringify(plan)} />
      <fieldset>
        <legend>Models, in every subject unless one is named</legend>
        <div className="fields checks">
          {models.map(({ name, title }) => (
            <CheckField
              key={name}
              name="models"
              value={name}
              label={title + describeOwnSettings(name)}
              defaultChecked={plannedNames.includes(name)}
            />
          ))}
        </div>
      </fieldset>
      <SharedSettings title="Settings" settings={plannedSettings} />
      <SharedSettings title="Settings of the other models" settings={otherSettings} />
    </>
  );
}
