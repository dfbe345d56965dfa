import { formatTimestamp } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { executeQuery } from "../../api/client.ts";
import { graphql } from "../../api/graphql.ts";
import { hasPermission } from "../../api/viewer.ts";
import { Empty } from "../../components/content.tsx";
import { ButtonLink, Page } from "../../components/layout.tsx";
import { PagedTable } from "../../components/paged-table.tsx";
import { loadWithdrawalNotices } from "../../releases/notices.tsx";
import { describeAppeals, RELEASE_STATUSES, RELEASE_SUMMARY, ReleaseBadge } from "../../releases/summary.tsx";
import { buildPath, parseRouteParams, type RouteProps } from "../../text/url.ts";

const RELEASES = graphql(
  `
    query Releases($after: String) {
      releases(first: 50, after: $after) {
        totalCount
        pageInfo {
          hasNextPage
          endCursor
        }
        nodes {
          ...ReleaseSummary
        }
      }
    }
  `,
  [RELEASE_SUMMARY],
);

export default async function ReleasesPage(props: RouteProps): Promise<ReactNode> {
  const { query } = await parseRouteParams(props);
  const { releases } = await executeQuery(RELEASES, { after: query.after });
  return (
    <Page
      title="Releases"
      description="A release is a year's results, published together. Earlier ones stay readable."
      actions={
        (await hasPermission("run:publish")) && (
          <ButtonLink href="/releases/new" primary>
            Prepare a release
          </ButtonLink>
        )
      }
    >
      <div className="card">
        <PagedTable
          title="Releases"
          page={releases}
          query={query}
          columns={[
            {
              header: "Release",
              value: ({ name }) => name,
              cell: ({ id, name }) => <a href={buildPath`/releases/${id}`}>{name}</a>,
            },
            {
              header: "Status",
              value: ({ state }) => RELEASE_STATUSES[state].label,
              cell: ({ state }) => <ReleaseBadge state={state} />,
            },
            {
              header: "Published",
              value: ({ publishedAt }) => publishedAt && formatTimestamp(publishedAt),
              priority: "secondary",
            },
            { header: "Appeals", value: describeAppeals },
          ]}
          empty={<Empty title="There is no release yet" />}
        />
      </div>
      {!(await hasPermission("run:inspect")) && (await loadWithdrawalNotices(true))}
    </Page>
  );
}
