import type { ReactNode } from "react";
import { hasPermission } from "../../api/viewer.ts";
import { Empty } from "../../components/content.tsx";
import { ButtonLink, Page } from "../../components/layout.tsx";
import { PagedTable } from "../../components/paged-table.tsx";
import { DATASET_COLUMNS, loadDatasetPage } from "../../datasets/dataset-list.tsx";
import { parseRouteParams, type RouteProps } from "../../text/url.ts";

export default async function DatasetsPage(props: RouteProps): Promise<ReactNode> {
  const { query } = await parseRouteParams(props);
  const datasets = await loadDatasetPage(query.after);
  return (
    <Page
      title="Datasets"
      description="Checked scores and rosters. A new year or a correction makes a new version, and the old one stays."
      actions={
        (await hasPermission("dataset:import")) && (
          <ButtonLink href="/datasets/new" primary>
            Upload files
          </ButtonLink>
        )
      }
    >
      <div className="card">
        <PagedTable
          title="Datasets"
          page={datasets}
          query={query}
          downloadHref="/datasets/list.csv"
          empty={
            <Empty title="There is no dataset yet">
              An administrator makes one by uploading a file of scores.
            </Empty>
          }
          columns={DATASET_COLUMNS}
        />
      </div>
    </Page>
  );
}
