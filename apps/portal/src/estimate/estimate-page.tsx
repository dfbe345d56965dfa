import { formatSigned } from "@chalkline/reports/format";
import { isForecast } from "@chalkline/reports/selection";
import {
  describeSample,
  formatPeriodName,
  formatSchoolName,
  formatSubjectName,
  formatUnitName,
} from "@chalkline/reports/wording";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { Notice } from "../components/content.tsx";
import { Page, Tabs, type LinkTarget } from "../components/layout.tsx";
import { PrintButton } from "../components/print-button.tsx";
import { ESTIMATE, REPORT } from "../reports/fragments.ts";
import { PublicationNotice, SimulatedBadge } from "../reports/labels.tsx";
import { getEstimateHref, getUnitHref } from "../reports/links.ts";
import { buildPath, parseRouteParams, buildQueryString, type Query, type RouteProps } from "../text/url.ts";
import { UNIT_KIND_VIEWS } from "../reports/unit-kinds.ts";

const ESTIMATE_FRAME = graphql(
  `
    query EstimateFrame($id: ID!) {
      estimate(id: $id) {
        ...EstimateFigures
        schools {
          id
          name
        }
        run {
          ...Report
        }
        supersededBy {
          id
          estimate
        }
      }
    }
  `,
  [ESTIMATE, REPORT],
);

export interface EstimateProps {
  readonly estimate: NonNullable<ResultOf<typeof ESTIMATE_FRAME>["estimate"]>;
  readonly query: Query;
}

const TABS = [
  { suffix: "", label: "How it was produced", action: "estimate:read" },
  { suffix: "/students", label: "Students", action: "explanation:read" },
  { suffix: "/history", label: "History", action: "estimate:read" },
  { suffix: "/correction", label: "Ask for a correction", action: "correction:request" },
] as const;

type Tab = (typeof TABS)[number]["suffix"];

async function buildBreadcrumbs({ estimate }: Pick<EstimateProps, "estimate">): Promise<LinkTarget[]> {
  const unit = {
    label: formatUnitName(estimate),
    href: getUnitHref(estimate) + buildQueryString({ run: estimate.runId }),
  };
  if (await hasPermission("run:inspect"))
    return [{ label: estimate.run.title, href: buildPath`/runs/${estimate.run.id}` }, unit];
  const schools =
    UNIT_KIND_VIEWS[estimate.unitKind].isWithinSchool && (await hasPermission("school:read"))
      ? estimate.schools
      : [];
  return [
    ...schools.map((school) => ({ label: formatSchoolName(school), href: buildPath`/schools/${school.id}` })),
    unit,
  ];
}

/** The route of one tab of an estimate. */
export function createEstimateRoute(
  tab: Tab,
  Content: (props: EstimateProps) => ReactNode | Promise<ReactNode>,
): (props: RouteProps<"id">) => Promise<ReactNode> {
  return async (props) => {
    const { id, query } = await parseRouteParams(props);
    const estimate = (await executeQuery(ESTIMATE_FRAME, { id })).estimate ?? notFound();
    const { run, supersededBy } = estimate;
    const allowed = await Promise.all(TABS.map(({ action }) => hasPermission(action)));
    const links = TABS.filter((_, index) => allowed[index]).map(({ suffix, label }) => ({
      label,
      href: getEstimateHref(estimate) + suffix,
      current: suffix === tab,
    }));
    return (
      <Page
        title={`${formatUnitName(estimate)}: ${formatSubjectName(run.subject).toLowerCase()}`}
        description={`${formatPeriodName(estimate)}: ${describeSample({ ...estimate, subject: run.subject }, isForecast(run))}. Method: ${run.title.toLowerCase()}.`}
        parents={await buildBreadcrumbs({ estimate })}
        actions={
          <>
            <SimulatedBadge runs={[run]} />
            <PrintButton />
          </>
        }
      >
        <PublicationNotice report={run}>
          {supersededBy && (
            <a href={getEstimateHref(supersededBy)}>
              See what replaced it: {formatSigned(supersededBy.estimate)}
            </a>
          )}
        </PublicationNotice>
        {supersededBy && run.publication.state === "PUBLISHED" && (
          <Notice tone="caution">
            This result was corrected after an appeal.{" "}
            <a href={getEstimateHref(supersededBy)}>
              See what replaced it: {formatSigned(supersededBy.estimate)}
            </a>
          </Notice>
        )}
        <Tabs label="Estimate" links={links} />
        <Content estimate={estimate} query={query} />
      </Page>
    );
  };
}
