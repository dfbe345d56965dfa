import type { ReactNode } from "react";
import { executeQuery } from "../../api/client.ts";
import { hasPermission, requireViewer } from "../../api/viewer.ts";
import { loadDatasetOptions } from "../../datasets/choices.ts";
import { Empty } from "../../components/content.tsx";
import { Filters, SelectField } from "../../components/fields.tsx";
import { ButtonLink, Page } from "../../components/layout.tsx";
import { STUDIES } from "../../research/studies/catalogue.ts";
import { loadRunPage } from "../../runs/run-list.ts";
import { RunTable } from "../../runs/run-table.tsx";
import { buildQueryString, parseRouteParams, type RouteProps } from "../../text/url.ts";

export default async function StudiesPage(props: RouteProps): Promise<ReactNode> {
  await requireViewer("run:inspect");
  const { query } = await parseRouteParams(props);
  const { study, dataset } = query;
  const [runs, { studies }, datasets] = await Promise.all([
    loadRunPage("STUDY", query),
    executeQuery(STUDIES, {}),
    loadDatasetOptions({ includeDestroyed: true }),
  ]);
  return (
    <Page
      title="Studies"
      description="A study asks whether estimates can be trusted. Like a run, it is stored with its settings and lineage."
      actions={
        (await hasPermission("run:start")) && (
          <ButtonLink href="/studies/new" primary>
            Start a study
          </ButtonLink>
        )
      }
    >
      <div className="card stack">
        <Filters>
          <SelectField
            label="Study"
            name="study"
            blank="Any"
            defaultValue={study}
            options={studies.map(({ name, title }) => ({ value: name, label: title }))}
          />
          <SelectField label="Dataset" name="dataset" blank="Any" defaultValue={dataset} options={datasets} />
        </Filters>
        <RunTable
          title="Stored studies"
          page={runs}
          downloadHref={`/studies/list.csv${buildQueryString(query)}`}
          query={query}
          empty={
            <Empty
              title={study || dataset ? "No study matches these filters" : "No study has been run yet"}
            />
          }
        />
      </div>
    </Page>
  );
}
