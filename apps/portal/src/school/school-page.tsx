import { filterByRun, hasSection } from "@chalkline/reports/selection";
import { formatSchoolName } from "@chalkline/reports/wording";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Empty } from "../components/content.tsx";
import { Page, Tabs } from "../components/layout.tsx";
import { PrintButton } from "../components/print-button.tsx";
import { ProjectionsLink } from "../projections/runs.tsx";
import { ESTIMATE, REPORT } from "../reports/fragments.ts";
import { SimulatedBadge } from "../reports/labels.tsx";
import { PdfLink } from "../reports/pdf-links.tsx";
import { OtherRuns } from "../runs/other-runs.tsx";
import { buildPath, parseRouteParams, type Query, type RouteProps } from "../text/url.ts";

const SCHOOL = graphql(
  `
    query School($id: ID!) {
      school(id: $id) {
        id
        name
        publishedModels
        runs {
          ...Report
        }
        estimates(includeUnrated: true) {
          ...EstimateFigures
        }
      }
    }
  `,
  [REPORT, ESTIMATE],
);

export type School = NonNullable<ResultOf<typeof SCHOOL>["school"]>;

export interface SchoolProps {
  readonly school: School;
  readonly query: Query;
}

const TABS = {
  "": "Overview",
  "/grades": "Grades and years",
  "/groups": "Student groups",
  "/percentiles": "Growth percentiles",
  "/stability": "Stability",
  "/cohorts": "Cohorts",
};

interface SchoolPageProps {
  readonly id: string;
  readonly query: Query;
  readonly tab: keyof typeof TABS;
  readonly content: (props: SchoolProps) => ReactNode | Promise<ReactNode>;
}

export async function SchoolPage({ id, query, tab, content: Content }: SchoolPageProps): Promise<ReactNode> {
  const school = (await executeQuery(SCHOOL, { id })).school ?? notFound();
  const hasPercentiles = school.publishedModels.some((name) => hasSection({ name }, "percentileTests"));
  const tabs = Object.entries(TABS).filter(([suffix]) => suffix !== "/percentiles" || hasPercentiles);
  const links = tabs.map(([suffix, label]) => ({
    label,
    href: buildPath`/schools/${id}` + suffix,
    current: suffix === tab,
  }));
  return (
    <Page
      title={formatSchoolName(school)}
      description={`How much students grew, compared with similar students elsewhere.${school.name ? ` School ${id}.` : ""}`}
      actions={
        <>
          <SimulatedBadge runs={school.runs} />
          <ProjectionsLink unitPath={buildPath`/schools/${id}`} />
          <PdfLink
            kind="school"
            unitId={id}
            runs={school.runs.filter((run) => filterByRun(school.estimates, run).length > 0)}
          />
          <PdfLink
            kind="staff"
            unitId={id}
            runs={school.runs.filter(({ unitKind }) => unitKind === "TEACHER")}
          />
          <PrintButton />
        </>
      }
    >
      {school.runs.length === 0 ? (
        <Empty title="Nothing is published for this school yet">
          {school.publishedModels.length > 0
            ? "Results are published for other schools, but cover none of this school's students."
            : "Results appear here once an administrator has published them."}
        </Empty>
      ) : (
        <>
          <Tabs label="School report" links={links} />
          <Content school={school} query={query} />
        </>
      )}
      <OtherRuns filter={{ school: id }} />
    </Page>
  );
}

/** The route of one tab of a school's report. */
export function createSchoolRoute(
  tab: SchoolPageProps["tab"],
  content: SchoolPageProps["content"],
): (props: RouteProps<"id">) => Promise<ReactNode> {
  return async (props) => <SchoolPage {...await parseRouteParams(props)} tab={tab} content={content} />;
}
