import { chooseReport, filterByRun, selectHeadline } from "@chalkline/reports/selection";
import { formatSchoolName, formatTeacherName } from "@chalkline/reports/wording";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { Empty } from "../components/content.tsx";
import { Page } from "../components/layout.tsx";
import { PrintButton } from "../components/print-button.tsx";
import { Students } from "../estimate/students.tsx";
import { ProjectionsLink } from "../projections/runs.tsx";
import { ReportChoices } from "../reports/choices.tsx";
import { ESTIMATE, REPORT, type Estimate, type Report } from "../reports/fragments.ts";
import { Headline } from "../reports/headline.tsx";
import { PublicationNotice, SimulatedBadge } from "../reports/labels.tsx";
import { PdfLink } from "../reports/pdf-links.tsx";
import { RatingChange } from "../reports/rating-change.tsx";
import { Revision } from "../reports/revision.tsx";
import { OtherRuns } from "../runs/other-runs.tsx";
import { buildPath, type Query } from "../text/url.ts";
import { YearByYear } from "./year-by-year.tsx";

const TEACHER = graphql(
  `
    query Teacher($id: ID!) {
      teacher(id: $id) {
        id
        name
        schools {
          id
          name
        }
        estimates(includeUnrated: true) {
          ...EstimateFigures
        }
      }
      runs(published: true, kind: MODEL) {
        nodes {
          ...Report
        }
      }
    }
  `,
  [ESTIMATE, REPORT],
);

const OTHER_RUN = graphql(
  `
    query TeacherInOtherRun($id: ID!, $runId: ID!) {
      teacher(id: $id) {
        estimates(runId: $runId, includeUnrated: true) {
          ...EstimateFigures
        }
      }
      run(id: $runId) {
        ...Report
      }
    }
  `,
  [ESTIMATE, REPORT],
);

interface TeacherReportProps {
  readonly report: Report;
  readonly estimates: readonly Estimate[];
  readonly query: Query;
}

function TeacherReport({ report, estimates, query }: TeacherReportProps): ReactNode {
  const { latestYear, multiYear } = selectHeadline(estimates, report.levelRule);
  // The students listed are those of the longest period that includes the latest year.
  const isMultiYearCurrent = multiYear !== null && multiYear.lastYear >= (latestYear?.lastYear ?? 0);
  const listed = isMultiYearCurrent ? multiYear : (latestYear?.parts ?? estimates)[0];
  return (
    <>
      <PublicationNotice report={report} />
      <Headline report={report} estimates={estimates} />
      <YearByYear report={report} estimates={estimates} />
      <RatingChange report={report} estimates={estimates} />
      <Revision estimate={listed} />
      <Students estimate={listed} query={query} pageSize={10} />
    </>
  );
}

export async function TeacherPage({ id, query }: { id: string; query: Query }): Promise<ReactNode> {
  const published = await executeQuery(TEACHER, { id });
  const teacher = published.teacher ?? notFound();
  // A draft or a superseded run is shown only when the `run` query parameter names it.
  const other =
    query.run && !published.runs.nodes.some((run) => run.id === query.run)
      ? await executeQuery(OTHER_RUN, { id, runId: query.run })
      : null;
  const estimates = [...teacher.estimates, ...(other?.teacher?.estimates ?? [])];
  const reports = [...published.runs.nodes, ...(other?.run ? [other.run] : [])].filter(
    (run) => filterByRun(estimates, run).length > 0,
  );
  const rated = reports.filter((run) =>
    filterByRun(estimates, run).some(({ estimate }) => estimate !== null),
  );
  const report =
    reports.find((run) => run.id === query.run) ??
    chooseReport(rated.length > 0 ? rated : reports, undefined);
  const schools = (await hasPermission("school:read")) ? teacher.schools : [];
  return (
    <Page
      title={formatTeacherName(teacher)}
      description={`How much this teacher's students grew, compared with similar students elsewhere.${teacher.name ? ` Id ${id}.` : ""}`}
      parents={schools.map((school) => ({
        label: formatSchoolName(school),
        href: buildPath`/schools/${school.id}`,
      }))}
      actions={
        <>
          <SimulatedBadge runs={reports} />
          <ProjectionsLink unitPath={buildPath`/teachers/${id}`} />
          <PdfLink kind="teacher" unitId={id} runs={report ? [report] : []} />
          <PrintButton />
        </>
      }
    >
      {report ? (
        <>
          <div className="row">
            <ReportChoices reports={reports} chosen={report} />
          </div>
          <TeacherReport report={report} estimates={filterByRun(estimates, report)} query={query} />
        </>
      ) : (
        <Empty title="Nothing is published for this teacher">
          Results appear here once an administrator has published a run that counts their students.
        </Empty>
      )}
      <OtherRuns filter={{ search: id }} teachersOnly />
    </Page>
  );
}
