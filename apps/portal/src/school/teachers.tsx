import { formatSchoolYear } from "@chalkline/reports/format";
import {
  choosePeriod,
  chooseReport,
  hasUnitKind,
  orderPeriods,
  selectUnratedEstimates,
  sortDistinct,
} from "@chalkline/reports/selection";
import {
  formatPeriodName,
  formatSubjectName,
  formatUnitAndGrade,
  SPAN_NAMES,
  summariseLevels,
} from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { EstimateIntervals } from "../charts/charts.tsx";
import { Empty } from "../components/content.tsx";
import { Card, Choices } from "../components/layout.tsx";
import { sortRows, type Column } from "../components/table-data.ts";
import { Table } from "../components/table.tsx";
import { ReportChoices, YearChoices } from "../reports/choices.tsx";
import { ReportLabels } from "../reports/labels.tsx";
import { buildEstimateColumns, buildUnitColumn } from "../reports/columns.tsx";
import type { Estimate, Period, Report } from "../reports/fragments.ts";
import { buildQueryString, type Query } from "../text/url.ts";
import { Comparison } from "./comparison.tsx";
import { applyDefaultYear } from "./default-year.ts";
import { MissingResults } from "./missing-results.tsx";
import type { SchoolProps } from "./school-page.tsx";
import { loadTeacherEstimates } from "./teacher-estimates.ts";

const ANCHOR = "#teachers";

export function PeriodChoices({
  report,
  period,
  query,
  anchor = ANCHOR,
}: {
  anchor?: string;
  report: Report;
  period: Period;
  query: Query;
}): ReactNode {
  const spans = [...new Set(orderPeriods(report.periods).map(({ span }) => span))];
  const years = sortDistinct(
    report.periods.filter(({ span }) => span === period.span).map(({ year }) => year),
  );
  return (
    <>
      <Choices
        label="Years covered"
        links={spans.map((span) => ({
          label: SPAN_NAMES[span],
          href: buildQueryString(query, { span }) + anchor,
          current: span === period.span,
        }))}
      />
      <YearChoices years={years} chosen={period.year} query={query} anchor={anchor} />
    </>
  );
}

function buildDetailColumns({ span }: Period, rows: readonly Estimate[]): Column<Estimate>[] {
  const id: Column<Estimate> = { header: "Teacher id", value: ({ unitId }) => unitId, priority: "download" };
  if (span === "ALL")
    return [
      id,
      { header: "Last taught", value: ({ lastYear }) => formatSchoolYear(lastYear), priority: "secondary" },
    ];
  return rows.some(({ grade }) => grade !== null) && span === "YEAR"
    ? [id, { header: "Grade", value: ({ grade }) => grade }]
    : [id];
}

function Unrated({
  estimates,
  about,
}: {
  estimates: readonly Estimate[];
  about: Record<string, string>;
}): ReactNode {
  return (
    <div className="stack tight">
      <h3>Teachers with no result, and why</h3>
      <Table
        title="Teachers with no result"
        about={about}
        rows={estimates}
        columns={[
          buildUnitColumn("TEACHER"),
          { header: "Grade", value: ({ grade }) => grade },
          { header: "Why", value: ({ withheld }) => withheld },
        ]}
      />
    </div>
  );
}

export async function SchoolTeachers({ school, query }: SchoolProps): Promise<ReactNode> {
  const reports = school.runs.filter(({ unitKind, periods }) => unitKind === "TEACHER" && periods.length > 0);
  const report = chooseReport(reports, query.run);
  if (!report)
    return (
      <MissingResults
        school={school}
        results="teacher results"
        isSource={(model) => hasUnitKind(model, "TEACHER")}
        requirement="They need a roster that links tested students to their teachers."
      />
    );

  const period = choosePeriod(report.periods, applyDefaultYear(query, school.estimates));
  const found = await loadTeacherEstimates({
    schoolId: school.id,
    runId: report.id,
    filter: { year: period.year, includeUnrated: true },
  });
  const inSpan = found.filter(({ span }) => span === period.span);
  const unrated = selectUnratedEstimates(found, period.span);
  const rows = sortRows(
    inSpan.filter(({ estimate }) => estimate !== null),
    ({ estimate }) => estimate,
    true,
  );
  const about = { Subject: formatSubjectName(report.subject), Period: formatPeriodName(period) };
  const title = `${about.Subject}, ${about.Period.toLowerCase()}`;

  return (
    <>
      <Card
        id="teachers"
        title="Teachers"
        description="Each dot is a best estimate, and each bar the range in which the true figure very likely lies. Where two bars overlap a lot, the order of those teachers means little."
      >
        <div className="row">
          <ReportChoices reports={reports} chosen={report} query={query} anchor={ANCHOR} />
          <PeriodChoices report={report} period={period} query={query} />
        </div>
        <ReportLabels report={report} />
        <div className="stack tight">
          <h3>{title}</h3>
          {rows.some(({ level }) => level) && <p>{summariseLevels(rows)}</p>}
        </div>
        <EstimateIntervals
          label={`Teachers' growth with 95% ranges: ${title}. The table below has the same figures.`}
          estimates={rows}
          getLabel={formatUnitAndGrade}
        />
        <Table
          title="Teacher results"
          about={about}
          rows={rows}
          columns={[
            buildUnitColumn("TEACHER"),
            ...buildDetailColumns(period, rows),
            ...buildEstimateColumns(report),
          ]}
          sortWith={query}
          footer={
            <span className="screen-only">
              Choose a name for the teacher's report, or a figure to see how it was produced.
            </span>
          }
          empty={
            <Empty title="No teacher here has a result for this period">
              {period.year !== null && "Another year may have some. "}
              {report.summary?.notes.join(" ")}
            </Empty>
          }
        />
        {unrated.length > 0 && <Unrated about={about} estimates={unrated} />}
      </Card>
      <Comparison runId={report.id} period={period} about={about} estimates={inSpan} />
    </>
  );
}
