import type { ReactNode } from "react";
import { Notice } from "../components/content.tsx";
import { CheckField, InputField } from "../components/fields.tsx";
import { Card } from "../components/layout.tsx";
import { SettingField } from "../settings/settings-fields.tsx";
import type { Setting } from "../settings/schema.ts";
import { buildQueryString } from "../text/url.ts";
import type { Draft, Parent } from "./draft.ts";
import { isOptionRequested, listOptionSettings } from "./read-options.ts";

interface ImportSettingsProps {
  readonly draft: Draft;
  readonly parent: Parent | null;
  /** The problems that the files' previews found. */
  readonly problems: readonly string[];
  /** The files' controls. */
  readonly children: ReactNode;
}

function OptionFields({ settings }: { settings: readonly Setting[] }): ReactNode {
  return (
    <div className="fields">
      {settings.map((setting) => (
        <SettingField key={setting.name} setting={setting} value={setting.initial} subjects={[]} />
      ))}
    </div>
  );
}

/** The reader's question comes first, with the controls that answer it. The other settings follow the files. */
export function ImportSettings({ draft, parent, problems, children }: ImportSettingsProps): ReactNode {
  const question = [draft.errorMessage ?? "", ...problems].join("\n");
  const settings = listOptionSettings(draft);
  const requested = settings.filter(({ name }) => isOptionRequested(name, question));
  const isReplaceRequested = isOptionRequested("replace", question);
  const replaceField = parent && (
    <CheckField
      name="replace"
      defaultChecked={draft.replace}
      label="Replace stored records that differ from these files. Accepted corrections are kept."
    />
  );
  return (
    <>
      {(draft.errorMessage !== null || requested.length > 0) && (
        <Card title="What needs your attention">
          {draft.errorMessage !== null && (
            <Notice tone="problem" title="The import stopped, and nothing was stored">
              {draft.errorMessage}
            </Notice>
          )}
          {requested.length > 0 && <OptionFields settings={requested} />}
          {isReplaceRequested && replaceField}
          <p className="muted small">
            Your files are kept for two hours. Change the settings here and import again, or{" "}
            <a href={`/datasets/new${buildQueryString({ dataset: draft.parentId ?? undefined })}`}>
              upload other files
            </a>
            .
          </p>
        </Card>
      )}
      {children}
      <Card title="The dataset">
        <div className="fields">
          <InputField
            label="Name"
            name="name"
            defaultValue={draft.name ?? ""}
            maxLength={200}
            hint="The first file's name, if left blank."
          />
        </div>
        {!isReplaceRequested && replaceField}
        {parent && parent.version < parent.latestVersion && (
          <CheckField
            name="dropLaterVersions"
            defaultChecked={draft.dropLaterVersions}
            required
            label={`Continue from version ${parent.version}, without the files added after it. Accepted corrections are kept.`}
          />
        )}
        <details>
          <summary>Dates, decimals, ids and further columns</summary>
          <OptionFields settings={settings.filter((setting) => !requested.includes(setting))} />
        </details>
      </Card>
    </>
  );
}
