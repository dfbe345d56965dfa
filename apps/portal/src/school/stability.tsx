import {
  formatCount,
  formatDecimal,
  formatGradeName,
  formatPercent,
  formatSchoolYear,
  formatSigned,
} from "@chalkline/reports/format";
import {
  chooseReport,
  chooseYear,
  computeYearChanges,
  filterByRun,
  isForecast,
  sortDistinct,
  type Change,
} from "@chalkline/reports/selection";
import {
  describeChangeSignificance,
  formatSubjectName,
  formatUnitName,
  LEVEL_ORDER,
  LEVELS,
  UNIT_NOUNS,
} from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { Badge, Empty, Stats } from "../components/content.tsx";
import { Card } from "../components/layout.tsx";
import type { Column } from "../components/table-data.ts";
import { Table } from "../components/table.tsx";
import { ReportChoices, YearChoices } from "../reports/choices.tsx";
import { ReportLabels } from "../reports/labels.tsx";
import { EstimateLink, UnitLink } from "../reports/columns.tsx";
import type { Estimate, Report } from "../reports/fragments.ts";

import { TransitionTable } from "../research/transition-table.tsx";
import { applyDefaultYear } from "./default-year.ts";
import type { SchoolProps } from "./school-page.tsx";
import { loadTeacherEstimates } from "./teacher-estimates.ts";
import { UNIT_KIND_VIEWS } from "../reports/unit-kinds.ts";

const YEAR_TO_YEAR = graphql(`
  query YearToYear($runId: ID!) {
    run(id: $runId) {
      yearToYear {
        pairs
        correlation
        sameLevel
        withinOneLevel
        transitions {
          from
          to
          count
        }
      }
    }
  }
`);

function listAnnualYears({ periods }: Report): number[] {
  return sortDistinct(periods.filter(({ span }) => span === "YEAR").map(({ year }) => year));
}

function isWithinSchool({ unitKind }: Report): boolean {
  return unitKind !== null && UNIT_KIND_VIEWS[unitKind].isWithinSchool;
}

async function UsualMovement({ report }: { report: Report }): Promise<ReactNode> {
  const movement = (await executeQuery(YEAR_TO_YEAR, { runId: report.id })).run?.yearToYear;
  if (!movement) return <Empty title="Too few results to say how much they usually move" />;
  const units = UNIT_NOUNS[report.unitKind ?? "SCHOOL"].plural.toLowerCase();
  return (
    <Card
      title={`How much ${units}' results usually move`}
      description={`Across all ${units}, from ${formatCount(movement.pairs)} pairs of successive years. Single years swing, which is why the multi-year result is the one to rely on.`}
    >
      <Stats
        items={[
          {
            label: "Keep their level",
            value: formatPercent(movement.sameLevel),
            note: "From one year to the next",
          },
          {
            label: "Move two levels or more",
            value: formatPercent(1 - movement.withinOneLevel),
            note: "Out of five levels",
          },
          {
            label: "Correlation",
            value: formatDecimal(movement.correlation),
            note: "0 is no link, 1 a perfect one",
          },
        ]}
      />
      <TransitionTable
        title="Level in the next year"
        corner="From (rows), to (columns)"
        steps={LEVEL_ORDER}
        getLabel={(level) => LEVELS[level].label}
        moves={movement.transitions}
      />
    </Card>
  );
}

function buildChangeColumns(report: Report, year: number): Column<Change<Estimate>>[] {
  const formatGrade = ({ after }: Change<Estimate>): string =>
    after.grade === null ? formatSubjectName(report.subject) : formatGradeName(after.grade);
  const buildResultColumn = (side: "before" | "after", targetYear: number): Column<Change<Estimate>> => ({
    header: formatSchoolYear(targetYear),
    numeric: true,
    value: (row) => row[side].estimate,
    cell: (row) => <EstimateLink estimate={row[side]} />,
  });
  const teacher: Column<Change<Estimate>> = {
    header: "Teacher",
    value: ({ after }) => formatUnitName(after),
    cell: ({ after }) => <UnitLink estimate={after} />,
  };
  return [
    ...(isWithinSchool(report)
      ? [teacher, { header: "Grade", value: formatGrade, priority: "secondary" as const }]
      : [{ header: "Grade", value: formatGrade }]),
    buildResultColumn("before", year - 1),
    buildResultColumn("after", year),
    { header: "Change", value: (row) => row.change, format: formatSigned },
    {
      header: "Noise could give",
      priority: "secondary",
      value: (row) => row.margin,
      format: (margin) => `±${formatDecimal(margin)}`,
    },
    {
      header: "Verdict",
      value: describeChangeSignificance,
      cell: (row) => (
        <Badge tone={Math.abs(row.change) > row.margin ? "caution" : "neutral"}>
          {describeChangeSignificance(row)}
        </Badge>
      ),
    },
  ];
}

export async function SchoolStability({ school, query }: SchoolProps): Promise<ReactNode> {
  const reports = school.runs.filter((report) => !isForecast(report) && listAnnualYears(report).length > 1);
  const report = chooseReport(reports, query.run);
  if (!report)
    return (
      <Empty title="This school has no single years to compare">
        That takes published results for this school or its teachers in each of two years.
      </Empty>
    );

  const years = listAnnualYears(report).slice(1);
  const year = chooseYear(years, applyDefaultYear(query, school.estimates));
  const loadYearEstimates = (targetYear: number): ReturnType<typeof loadTeacherEstimates> =>
    loadTeacherEstimates({
      schoolId: school.id,
      runId: report.id,
      filter: { span: "YEAR", year: targetYear },
    });
  const estimates = isWithinSchool(report)
    ? (await Promise.all([year - 1, year].map(loadYearEstimates))).flat()
    : filterByRun(school.estimates, report);
  return (
    <>
      <div className="row">
        <ReportChoices reports={reports} chosen={report} query={query} />
        <YearChoices years={years} chosen={year} query={query} />
      </div>
      <ReportLabels report={report} />
      <Card
        title="Is this change more than noise?"
        description={`${formatSubjectName(report.subject)}, ${formatSchoolYear(year - 1)} to ${formatSchoolYear(year)}. Different students give different results even when nothing else changes. Noise alone passes the margin at most about one time in twenty, and a real change need not last.`}
      >
        <Table
          title="Changes from the year before"
          rows={computeYearChanges(year, estimates)}
          columns={buildChangeColumns(report, year)}
          sortWith={query}
          about={{ Subject: formatSubjectName(report.subject), Period: formatSchoolYear(year) }}
          empty={<Empty title="Nobody here has a result in both years" />}
        />
      </Card>
      <UsualMovement report={report} />
    </>
  );
}
