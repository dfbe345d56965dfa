import type { ReactNode } from "react";
import { executeQuery } from "../../api/client.ts";
import { hasPermission, requireViewer } from "../../api/viewer.ts";
import { loadDatasetOptions } from "../../datasets/choices.ts";
import { Empty } from "../../components/content.tsx";
import { Filters, SelectField, buildOptions } from "../../components/fields.tsx";
import { ButtonLink, Page } from "../../components/layout.tsx";
import { MODELS } from "../../runs/models.ts";
import { loadRunPage } from "../../runs/run-list.ts";
import { RunTable } from "../../runs/run-table.tsx";
import { buildQueryString, parseRouteParams, type RouteProps } from "../../text/url.ts";

export default async function RunsPage(props: RouteProps): Promise<ReactNode> {
  await requireViewer("run:inspect");
  const { query } = await parseRouteParams(props);
  const { model, subject, dataset, published } = query;
  const [runs, { models }, datasets] = await Promise.all([
    loadRunPage("MODEL", query),
    executeQuery(MODELS, {}),
    loadDatasetOptions({ includeDestroyed: true }),
  ]);
  const filtered = Object.keys(query).length > 0;
  return (
    <Page
      title="Runs"
      description="A run is one model on one dataset. Once finished, it never changes."
      actions={
        <>
          <ButtonLink href="/runs/compare">Compare two runs</ButtonLink>
          {(await hasPermission("run:start")) && (
            <ButtonLink href="/runs/new" primary>
              Start a run
            </ButtonLink>
          )}
        </>
      }
    >
      <div className="card stack">
        <Filters>
          <SelectField
            label="Model"
            name="model"
            blank="Any"
            defaultValue={model}
            options={models.map(({ name, title }) => ({ value: name, label: title }))}
          />
          <SelectField
            label="Subject"
            name="subject"
            blank="Any"
            defaultValue={subject}
            options={buildOptions([...new Set(datasets.flatMap(({ subjects }) => subjects))])}
          />
          <SelectField label="Dataset" name="dataset" blank="Any" defaultValue={dataset} options={datasets} />
          <SelectField
            label="Published"
            name="published"
            blank="Either"
            defaultValue={published}
            options={buildOptions(["yes", "no"])}
          />
        </Filters>
        <RunTable
          title="Model runs"
          page={runs}
          downloadHref={`/runs/list.csv${buildQueryString(query)}`}
          query={query}
          empty={
            filtered ? (
              <Empty title="No run matches these filters" />
            ) : (
              <Empty title="No model has been run yet">
                A run turns a dataset into estimates for teachers or schools.
              </Empty>
            )
          }
        />
      </div>
    </Page>
  );
}
