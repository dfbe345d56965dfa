import { findStudy } from "@chalkline/estimation/internal";
import type { ReactNode } from "react";
import { executeQuery } from "../../../api/client.ts";
import { requireViewer } from "../../../api/viewer.ts";
import { loadDatasetOptions } from "../../../datasets/choices.ts";
import { ActionForm } from "../../../components/action-form.tsx";
import { Empty } from "../../../components/content.tsx";
import { CheckField, Filters, SelectField } from "../../../components/fields.tsx";
import { Card, Page, Tiles } from "../../../components/layout.tsx";
import { loadRunOptions } from "../../../research/run-choices.ts";
import { startStudy } from "../../../research/studies/actions.ts";
import { STUDIES } from "../../../research/studies/catalogue.ts";
import { loadEarlierRun } from "../../../runs/start-again.tsx";
import { SettingsFields } from "../../../settings/settings-fields.tsx";
import { parseRouteParams, buildQueryString, type RouteProps } from "../../../text/url.ts";

const STUDY_LIST = { label: "Studies", href: "/studies" };

interface SourceRunsProps {
  readonly studyName: string;
  readonly datasetId: string;
  readonly chosenIds: readonly string[];
}

async function SourceRuns({ studyName, datasetId, chosenIds }: SourceRunsProps): Promise<ReactNode> {
  const { sourceRuns } = findStudy(studyName);
  const runs = sourceRuns === "none" ? [] : await loadRunOptions(datasetId);
  if (runs.length === 0) return null;
  if (sourceRuns !== "several") {
    return (
      <div className="fields">
        <SelectField
          label="Stored run to study"
          name="run"
          blank="None: fit the model afresh"
          options={runs}
          defaultValue={chosenIds.at(0)}
        />
      </div>
    );
  }
  return (
    <details open={chosenIds.length > 0}>
      <summary>Study stored runs ({runs.length})</summary>
      <div className="stack tight">
        <p className="muted small">With none chosen, the study fits the models that it needs.</p>
        {runs.map(({ value, label }) => (
          <CheckField
            key={value}
            name="run"
            value={value}
            label={label}
            defaultChecked={chosenIds.includes(value)}
          />
        ))}
      </div>
    </details>
  );
}

export default async function NewStudyPage(props: RouteProps): Promise<ReactNode> {
  await requireViewer("run:start");
  const { query } = await parseRouteParams(props);
  const [{ studies }, datasets] = await Promise.all([executeQuery(STUDIES, {}), loadDatasetOptions()]);
  const study = studies.find(({ name }) => name === query.study);
  if (!study) {
    return (
      <Page title="Start a study" description="Choose the question to ask." parents={[STUDY_LIST]}>
        <Tiles
          tiles={studies.map(({ name, title, description }) => ({
            label: title,
            description,
            href: buildQueryString(query, { study: name }),
          }))}
        />
      </Page>
    );
  }
  const earlier = await loadEarlierRun(query, study.name);
  const dataset = study.needsData
    ? (datasets.find(({ value }) => value === (query.dataset ?? earlier?.datasetId)) ?? datasets.at(0))
    : undefined;
  return (
    <Page
      title={study.title}
      description={study.description}
      parents={[
        STUDY_LIST,
        { label: "Start a study", href: buildQueryString(query, { study: null, from: null }) },
      ]}
    >
      {study.needsData && !dataset ? (
        <Empty title="There is no dataset to study" action={<a href="/datasets">Go to datasets</a>}>
          An administrator has to upload scores or ratings first.
        </Empty>
      ) : (
        <Card
          title="Settings"
          description={dataset ? `On ${dataset.label}.` : "This study simulates its own data."}
        >
          {dataset && datasets.length > 1 && (
            <Filters submit="Change dataset">
              <input type="hidden" name="study" value={study.name} />
              {earlier && <input type="hidden" name="from" value={query.from} />}
              <SelectField label="Dataset" name="dataset" options={datasets} defaultValue={dataset.value} />
            </Filters>
          )}
          <ActionForm
            action={startStudy}
            submit="Start the study"
            variant="primary"
            values={{ study: study.name, dataset: dataset?.value ?? "" }}
          >
            <SettingsFields
              schema={study.settingsSchema}
              subjects={dataset?.subjects}
              values={earlier?.settingValues}
            />
            {dataset && (
              <SourceRuns
                studyName={study.name}
                chosenIds={earlier?.sourceRuns?.map(({ id }) => id) ?? []}
                datasetId={dataset.value}
              />
            )}
          </ActionForm>
        </Card>
      )}
    </Page>
  );
}
