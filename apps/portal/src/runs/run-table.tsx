import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { PagedTable } from "../components/paged-table.tsx";
import type { Column } from "../components/table-data.ts";
import { formatDatasetName } from "../text/dataset-names.ts";
import type { Query } from "../text/url.ts";
import { AutoRefresh } from "./auto-refresh.tsx";
import { isActive } from "./job-progress.tsx";
import { RUN_STATUS, RunBadge, getRunHref, formatRunName, getRunStatus } from "./status.tsx";

export const RUN_LIST = graphql(
  `
    fragment RunList on RunConnection {
      totalCount
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        ...RunStatus
        createdAt
        createdBy
        dataset {
          name
          version
        }
      }
    }
  `,
  [RUN_STATUS],
);

type RunList = ResultOf<typeof RUN_LIST>;

export const RUN_NAME_COLUMNS: readonly Column<ResultOf<typeof RUN_STATUS>>[] = [
  { header: "Name", value: formatRunName, cell: (run) => <a href={getRunHref(run)}>{formatRunName(run)}</a> },
  { header: "Status", value: (run) => getRunStatus(run).label, cell: (run) => <RunBadge run={run} /> },
];

export const RUN_COLUMNS: readonly Column<RunList["nodes"][number]>[] = [
  ...RUN_NAME_COLUMNS,
  { header: "Dataset", value: ({ dataset }) => dataset && formatDatasetName(dataset), priority: "secondary" },
  { header: "Started", nowrap: true, time: ({ createdAt }) => createdAt, priority: "secondary" },
  { header: "By", value: ({ createdBy }) => createdBy, priority: "secondary" },
  { header: "Id", value: ({ id }) => id, priority: "download" },
];

interface RunTableProps {
  readonly title: string;
  readonly page: RunList;
  readonly query: Query;
  readonly cursorName?: string;
  readonly downloadHref?: string;
  readonly empty: ReactNode;
}

/** A table of runs or studies. The page refreshes while any of them is queued or running. */
export function RunTable(table: RunTableProps): ReactNode {
  return (
    <>
      <PagedTable {...table} columns={RUN_COLUMNS} />
      {table.page.nodes.some(isActive) && <AutoRefresh />}
    </>
  );
}
