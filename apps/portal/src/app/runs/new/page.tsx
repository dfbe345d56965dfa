import type { ReactNode } from "react";
import { executeQuery } from "../../../api/client.ts";
import { requireViewer } from "../../../api/viewer.ts";
import { loadDatasetOptions } from "../../../datasets/choices.ts";
import { ActionForm } from "../../../components/action-form.tsx";
import { Empty } from "../../../components/content.tsx";
import { SelectField } from "../../../components/fields.tsx";
import { Card, Page, Tiles } from "../../../components/layout.tsx";
import { startRun } from "../../../runs/actions.ts";
import { MODELS } from "../../../runs/models.ts";
import { loadEarlierRun } from "../../../runs/start-again.tsx";
import { SettingsFields } from "../../../settings/settings-fields.tsx";
import { parseRouteParams, buildQueryString, type RouteProps } from "../../../text/url.ts";

export default async function NewRunPage(props: RouteProps): Promise<ReactNode> {
  await requireViewer("run:start");
  const { query } = await parseRouteParams(props);
  const [{ models }, datasets] = await Promise.all([executeQuery(MODELS, {}), loadDatasetOptions()]);
  const model = models.find(({ name }) => name === query.model);
  const runs = { label: "Runs", href: "/runs" };
  if (datasets.length === 0) {
    return (
      <Page title="Start a run" parents={[runs]}>
        <Empty title="There is no dataset to run a model on" action={<a href="/datasets">Go to datasets</a>}>
          An administrator has to upload scores first.
        </Empty>
      </Page>
    );
  }
  if (!model) {
    return (
      <Page
        title="Start a run"
        description="Choose a model. Those that go by year give principals the fullest report."
        parents={[runs]}
      >
        <Tiles
          tiles={models.map(({ name, title, description }) => ({
            label: title,
            description,
            href: buildQueryString(query, { model: name }),
          }))}
        />
      </Page>
    );
  }
  const earlier = await loadEarlierRun(query, model.name);
  return (
    <Page
      title={model.title}
      description={model.description}
      parents={[runs, { label: "Start a run", href: buildQueryString(query, { model: null, from: null }) }]}
    >
      <Card
        title="Settings"
        description="The run records every setting. No school sees its results until an administrator publishes them."
      >
        <ActionForm action={startRun} submit="Start the run" variant="primary" values={{ model: model.name }}>
          <SettingsFields
            schema={model.settingsSchema}
            values={earlier?.settingValues}
            subjects={[...new Set(datasets.flatMap(({ subjects }) => subjects))]}
          >
            <SelectField
              label="Dataset"
              name="dataset"
              options={datasets}
              defaultValue={query.dataset ?? earlier?.datasetId ?? undefined}
            />
          </SettingsFields>
        </ActionForm>
      </Card>
    </Page>
  );
}
