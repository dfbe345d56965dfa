import { formatPlural } from "@chalkline/reports/format";
import { filterByRun, hasOneSubject, selectPreferredBySubject } from "@chalkline/reports/selection";
import { formatUnitName } from "@chalkline/reports/wording";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { Empty, Notice } from "../components/content.tsx";
import { Page, Tabs } from "../components/layout.tsx";
import { PrintButton } from "../components/print-button.tsx";
import { AtAGlance } from "../reports/at-a-glance.tsx";
import { ESTIMATE, REPORT } from "../reports/fragments.ts";
import { Headline } from "../reports/headline.tsx";
import { SimulatedBadge } from "../reports/labels.tsx";
import { PdfLink } from "../reports/pdf-links.tsx";
import { STUDENT_GROUP, StudentGroups } from "../school/groups.tsx";
import { Trend } from "../school/overview.tsx";
import { buildPath, type Query } from "../text/url.ts";
import { UnitComparison } from "./unit-comparison.tsx";

const DISTRICT = graphql(
  `
    query District($id: ID!) {
      district(id: $id) {
        id
        name
        schoolIds
        runs {
          ...Report
        }
        estimates(includeUnrated: true) {
          ...EstimateFigures
          achievement
        }
      }
    }
  `,
  [REPORT, ESTIMATE],
);

const DISTRICT_GROUPS = graphql(
  `
    query DistrictGroups($id: ID!, $runId: ID!) {
      district(id: $id) {
        studentGroups(runId: $runId) {
          ...StudentGroup
        }
      }
    }
  `,
  [STUDENT_GROUP],
);

interface DistrictProps {
  readonly district: NonNullable<ResultOf<typeof DISTRICT>["district"]>;
  readonly query: Query;
}

function DistrictOverview({ district: { id, runs, estimates }, query }: DistrictProps): ReactNode {
  const ownReports = selectPreferredBySubject(runs.filter(({ unitKind }) => unitKind === "DISTRICT"));
  const bySubject = ownReports.filter(hasOneSubject);
  return (
    <>
      {ownReports.length === 0 && (
        <Notice>The district itself has no published rating. Its schools' results follow.</Notice>
      )}
      <AtAGlance reports={ownReports} estimates={estimates} />
      {ownReports.map((report) => {
        const own = filterByRun(estimates, report);
        const achievement = new Map(
          own.flatMap((row) => (row.achievement === null ? [] : [[row.lastYear, row.achievement]])),
        );
        return <Headline key={report.id} report={report} estimates={own} achievement={achievement} brief />;
      })}
      <Trend noun="District" estimates={estimates} reports={bySubject.length > 0 ? bySubject : ownReports} />
      <UnitComparison
        unitKind="SCHOOL"
        reports={runs.filter(({ unitKind }) => unitKind === "SCHOOL")}
        query={query}
        districtId={id}
      />
    </>
  );
}

function DistrictGroups({ district: { id, runs }, query }: DistrictProps): ReactNode {
  const ownRuns = runs.filter(({ unitKind }) => unitKind === "DISTRICT");
  return (
    <StudentGroups
      noun="district"
      // The district's own run comes first, so that the groups use the predictions behind its rating.
      runs={runs.filter(
        (run) => ownRuns.includes(run) || !ownRuns.some(({ subject }) => subject === run.subject),
      )}
      query={query}
      loadGroups={async (report) =>
        (await executeQuery(DISTRICT_GROUPS, { id, runId: report.id })).district?.studentGroups ?? []
      }
    />
  );
}

const TABS = {
  "": { label: "Overview", Content: DistrictOverview },
  "/groups": { label: "Student groups", Content: DistrictGroups },
};

interface DistrictPageProps {
  readonly id: string;
  readonly query: Query;
  readonly tab: keyof typeof TABS;
}

export async function DistrictPage({ id, query, tab }: DistrictPageProps): Promise<ReactNode> {
  const district = (await executeQuery(DISTRICT, { id })).district ?? notFound();
  const { Content } = TABS[tab];
  const links = Object.entries(TABS).map(([suffix, { label }]) => ({
    label,
    href: buildPath`/districts/${id}` + suffix,
    current: suffix === tab,
  }));
  return (
    <Page
      title={formatUnitName({ unitKind: "DISTRICT", unitId: id, unitName: district.name })}
      description={`How much students grew, compared with similar students elsewhere. District ${id}, with ${formatPlural(district.schoolIds.length, "school")}.`}
      parents={(await hasPermission("run:inspect")) ? [{ label: "Districts", href: "/districts" }] : []}
      actions={
        <>
          <SimulatedBadge runs={district.runs} />
          <PdfLink kind="district" unitId={id} runs={district.runs} />
          <PrintButton />
        </>
      }
    >
      {district.runs.length === 0 ? (
        <Empty title="Nothing is published for this district yet">
          Results appear here once an administrator has published a district or school model.
        </Empty>
      ) : (
        <>
          <Tabs label="District report" links={links} />
          <Content district={district} query={query} />
        </>
      )}
    </Page>
  );
}
