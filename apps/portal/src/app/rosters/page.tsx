import { formatCount, formatSchoolYear } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { executeQuery } from "../../api/client.ts";
import { graphql } from "../../api/graphql.ts";
import { hasPermission } from "../../api/viewer.ts";
import { ActionForm } from "../../components/action-form.tsx";
import { Empty } from "../../components/content.tsx";
import { InputField, SelectField } from "../../components/fields.tsx";
import { Card, Page } from "../../components/layout.tsx";
import { PagedTable } from "../../components/paged-table.tsx";
import { loadDatasetOptions } from "../../datasets/choices.ts";
import { openWindow } from "../../rosters/actions.ts";
import { WINDOW_STATE_LABELS } from "../../rosters/queries.ts";
import { buildPath, parseRouteParams, type RouteProps } from "../../text/url.ts";

const WINDOWS = graphql(`
  query RosterWindows($after: String) {
    rosterWindows(first: 50, after: $after) {
      totalCount
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        id
        year
        state
        createdAt
        schoolCount
        approvedSchoolCount
      }
    }
  }
`);

export default async function RostersPage(props: RouteProps): Promise<ReactNode> {
  const { query } = await parseRouteParams(props);
  const { rosterWindows } = await executeQuery(WINDOWS, { after: query.after });
  const datasetOptions = (await hasPermission("roster:manage")) ? await loadDatasetOptions() : [];
  return (
    <Page
      title="Rosters"
      description="Before results are computed, teachers and principals verify which students count for each teacher."
    >
      <div className="card">
        <PagedTable
          title="Roster windows"
          page={rosterWindows}
          query={query}
          empty={<Empty title="No roster window has been opened" />}
          columns={[
            {
              header: "Year",
              value: ({ year }) => formatSchoolYear(year),
              cell: ({ id, year }) => <a href={buildPath`/rosters/${id}`}>{formatSchoolYear(year)}</a>,
            },
            { header: "Status", value: ({ state }) => WINDOW_STATE_LABELS[state] },
            {
              header: "Schools approved",
              value: (row) => `${formatCount(row.approvedSchoolCount)} of ${formatCount(row.schoolCount)}`,
            },
            { header: "Opened", time: ({ createdAt }) => createdAt, priority: "secondary" },
          ]}
        />
      </div>
      {datasetOptions.length > 0 && (
        <Card title="Open a window" description="Import the year's scores and roster first.">
          <ActionForm action={openWindow} submit="Open window" variant="primary">
            <div className="fields">
              <SelectField label="Dataset" name="datasetId" options={datasetOptions} />
              <InputField
                label="Year"
                name="year"
                type="number"
                min={1900}
                max={9999}
                hint="The year in which the school year ends. Blank for the dataset's last."
              />
            </div>
          </ActionForm>
        </Card>
      )}
    </Page>
  );
}
