import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { hasPermission, requireViewer } from "../api/viewer.ts";
import { Empty } from "../components/content.tsx";
import { Page, Tabs, Tiles } from "../components/layout.tsx";
import { PrintButton } from "../components/print-button.tsx";
import type { Report } from "../reports/fragments.ts";
import { SimulatedBadge } from "../reports/labels.tsx";
import { STUDENT_GROUP, StudentGroups } from "../school/groups.tsx";
import { buildPath, type Query } from "../text/url.ts";
import { loadDistricts, loadPublishedReports } from "./queries.ts";
import { UnitComparison } from "./unit-comparison.tsx";

const ALL_GROUPS = graphql(
  `
    query AllStudentGroups($runId: ID!) {
      studentGroups(runId: $runId) {
        ...StudentGroup
      }
    }
  `,
  [STUDENT_GROUP],
);

interface AllDistrictsProps {
  readonly reports: readonly Report[];
  readonly query: Query;
}

async function Overview({ reports, query }: AllDistrictsProps): Promise<ReactNode> {
  if (reports.length > 0) return <UnitComparison unitKind="DISTRICT" reports={reports} query={query} />;
  const districts = await loadDistricts();
  if (districts.length === 0)
    return (
      <Empty title="No dataset has districts">They come from the score file's district_id column.</Empty>
    );
  return (
    <>
      <Empty title="No district results are published" />
      <Tiles
        tiles={districts.map(({ id, name }) => ({
          label: name,
          href: buildPath`/districts/${id}`,
          description: `Id ${id}`,
        }))}
      />
    </>
  );
}

export async function AllDistrictsPage({
  query,
  showsGroups = false,
}: {
  query: Query;
  showsGroups?: boolean;
}): Promise<ReactNode> {
  await requireViewer(showsGroups ? "run:inspect" : "district:read");
  const reports = await loadPublishedReports("DISTRICT");
  const hasGroups = reports.length > 0 && (await hasPermission("run:inspect"));
  const links = [
    { label: "Overview", href: "/districts", current: !showsGroups },
    { label: "Student groups", href: "/districts/groups", current: showsGroups },
  ];
  return (
    <Page
      title="Districts"
      description="How much each district's students grew, compared with similar students elsewhere."
      actions={
        <>
          <SimulatedBadge runs={reports} />
          <PrintButton />
        </>
      }
    >
      {hasGroups && <Tabs label="All districts" links={links} />}
      {showsGroups ? (
        <StudentGroups
          noun={null}
          runs={reports}
          query={query}
          loadGroups={async ({ id }) => (await executeQuery(ALL_GROUPS, { runId: id })).studentGroups}
        />
      ) : (
        <Overview reports={reports} query={query} />
      )}
    </Page>
  );
}
