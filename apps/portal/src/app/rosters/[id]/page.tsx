import { formatCount, formatSchoolYear } from "@chalkline/reports/format";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../../../api/client.ts";
import { hasPermission } from "../../../api/viewer.ts";
import { Empty } from "../../../components/content.tsx";
import { Card, Choices, Page } from "../../../components/layout.tsx";
import { PagedTable } from "../../../components/paged-table.tsx";
import { Management } from "../../../rosters/management.tsx";
import { ROSTER_WINDOW, WINDOW_STATE_LABELS } from "../../../rosters/queries.ts";
import { SCHOOL_COLUMNS } from "../../../rosters/school-list.tsx";
import { SchoolPage } from "../../../rosters/school-page.tsx";
import { buildPath, buildQueryString, parseRouteParams, type RouteProps } from "../../../text/url.ts";

export default async function RosterWindowPage(props: RouteProps<"id">): Promise<ReactNode> {
  const { id, query } = await parseRouteParams(props);
  const outstanding = query.show === "outstanding";
  const window =
    (await executeQuery(ROSTER_WINDOW, { id, after: query.after, outstanding })).rosterWindow ?? notFound();
  const canManage = await hasPermission("roster:manage");
  const schoolId =
    query.school ??
    (window.schoolCount === 1 && !canManage ? window.schools.nodes.at(0)?.schoolId : undefined);
  if (schoolId !== undefined)
    return <SchoolPage window={window} schoolId={schoolId} teacherId={query.teacher} />;
  const filters = [
    { label: "All", href: "?", current: !outstanding },
    { label: "Outstanding", href: "?show=outstanding", current: outstanding },
  ];
  return (
    <Page
      title={`${formatSchoolYear(window.year)} rosters`}
      description={`${WINDOW_STATE_LABELS[window.state]}. Schools approved: ${formatCount(window.approvedSchoolCount)} of ${formatCount(window.schoolCount)}.`}
      parents={[{ label: "Rosters", href: "/rosters" }]}
    >
      <Card title="Schools" actions={<Choices label="Schools to show" links={filters} />}>
        <PagedTable
          title="Schools"
          page={window.schools}
          query={query}
          empty={<Empty title="No school is outstanding" />}
          columns={SCHOOL_COLUMNS}
          downloadHref={buildPath`/rosters/${id}/schools.csv` + buildQueryString({ show: query.show })}
        />
      </Card>
      {canManage && <Management window={window} query={query} />}
    </Page>
  );
}
