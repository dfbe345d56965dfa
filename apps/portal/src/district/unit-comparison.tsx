import { formatSchoolYear, formatSigned } from "@chalkline/reports/format";
import { choosePeriod, chooseReport, selectUnratedEstimates } from "@chalkline/reports/selection";
import {
  ACHIEVEMENT_AXIS,
  GROWTH_AXIS,
  formatPeriodName,
  formatSubjectName,
  formatUnitAndGrade,
  LEVELS,
  UNIT_NOUNS,
} from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { EstimateIntervals, ScatterChart } from "../charts/charts.tsx";
import { Figure } from "../charts/figure.tsx";
import { Empty } from "../components/content.tsx";
import { Card } from "../components/layout.tsx";
import { sortRows, type Column } from "../components/table-data.ts";
import { Table } from "../components/table.tsx";
import { ReportChoices } from "../reports/choices.tsx";
import { buildEstimateColumns, buildUnitColumn, ESTIMATE_COLUMNS } from "../reports/columns.tsx";
import type { Estimate, Report } from "../reports/fragments.ts";
import { ReportLabels } from "../reports/labels.tsx";
import { PeriodChoices } from "../school/teachers.tsx";
import type { Query } from "../text/url.ts";
import { loadUnitEstimates, type UnitEstimate } from "./queries.ts";

const ANCHOR = "#comparison";

type UnitKind = Estimate["unitKind"];

function GrowthAndAchievement({
  unitKind,
  title,
  estimates,
}: {
  unitKind: UnitKind;
  title: string;
  estimates: readonly UnitEstimate[];
}): ReactNode {
  const rows = estimates.filter(({ achievement }) => achievement !== null);
  if (rows.length === 0) return null;
  const noun = UNIT_NOUNS[unitKind].singular.toLowerCase();
  const year = formatSchoolYear(Math.max(...rows.map(({ lastYear }) => lastYear)));
  return (
    <Card
      title="Growth and achievement"
      description={`${title}. Each dot is a ${noun}, and its bar the likely range of its growth. Further right, its students scored higher in ${year}; higher up, they grew more than expected. A ${noun} at the top left has low scores and strong growth.`}
    >
      <Figure<UnitEstimate>
        title="Growth and achievement"
        rows={rows}
        columns={[
          buildUnitColumn(unitKind),
          { header: "Achievement", value: ({ achievement }) => achievement, format: formatSigned },
          ...ESTIMATE_COLUMNS,
        ]}
      >
        <ScatterChart
          label={`Each ${noun}'s growth against its achievement: ${title}`}
          points={rows.map((row) => ({
            x: row.achievement ?? 0,
            y: row.estimate ?? 0,
            lower: row.lower,
            upper: row.upper,
            label: formatUnitAndGrade(row),
            colour: LEVELS[row.level ?? "EXPECTED"].colour,
          }))}
          xAxis={ACHIEVEMENT_AXIS}
          yAxis={GROWTH_AXIS}
          legend={Object.values(LEVELS).map(({ label, colour }) => ({ label, colour }))}
        />
      </Figure>
    </Card>
  );
}

interface UnitComparisonProps {
  readonly unitKind: UnitKind;
  /** Published runs of `unitKind`. */
  readonly reports: readonly Report[];
  readonly query: Query;
  /** Limits the schools to one district's. */
  readonly districtId?: string;
}

/** Schools or districts side by side with their intervals, and their growth against their achievement. */
export async function UnitComparison({
  unitKind,
  reports,
  query,
  districtId,
}: UnitComparisonProps): Promise<ReactNode> {
  const { singular, plural } = UNIT_NOUNS[unitKind];
  const ratedReports = reports.filter(({ periods }) => periods.length > 0);
  const report = chooseReport(ratedReports, query.run);
  if (!report) return <Empty title={`No ${singular.toLowerCase()} results are published`} />;

  const period = choosePeriod(report.periods, query);
  const found = await loadUnitEstimates(
    unitKind,
    { runId: report.id, filter: { year: period.year, includeUnrated: true } },
    districtId,
  );
  const rated = sortRows(
    found.filter(({ span, estimate }) => span === period.span && estimate !== null),
    ({ estimate }) => estimate,
    true,
  );
  const unrated = selectUnratedEstimates(found, period.span);
  const about = { Subject: formatSubjectName(report.subject), Period: formatPeriodName(period) };
  const title = `${about.Subject}, ${about.Period.toLowerCase()}`;
  const detailColumns: Column<Estimate>[] = [
    { header: `${singular} id`, value: ({ unitId }) => unitId, priority: "download" },
  ];
  if (rated.some(({ grade }) => grade !== null))
    detailColumns.push({ header: "Grade", value: ({ grade }) => grade });

  return (
    <>
      <Card
        id="comparison"
        title={`${plural} side by side`}
        description={`Each dot is a best estimate, and each bar the range in which the true figure very likely lies. Where two bars overlap a lot, the order of those ${plural.toLowerCase()} means little.`}
      >
        <div className="row">
          <ReportChoices reports={ratedReports} chosen={report} query={query} anchor={ANCHOR} />
          <PeriodChoices report={report} period={period} query={query} anchor={ANCHOR} />
        </div>
        <ReportLabels report={report} />
        <h3>{title}</h3>
        <EstimateIntervals
          label={`${plural}' growth with 95% ranges: ${title}. The table below has the same figures.`}
          estimates={rated}
          getLabel={formatUnitAndGrade}
        />
        <Table<Estimate>
          title={`${singular} results`}
          about={about}
          rows={rated}
          columns={[buildUnitColumn(unitKind), ...detailColumns, ...buildEstimateColumns(report)]}
          sortWith={query}
          footer="Choose a name for its report, or a figure to see how it was produced."
          empty={<Empty title={`No ${singular.toLowerCase()} here has a result for this period`} />}
        />
        {unrated.length > 0 && (
          <div className="stack tight">
            <h3>{plural} with no result, and why</h3>
            <Table<Estimate>
              title={`${plural} with no result`}
              about={about}
              rows={unrated}
              columns={[
                buildUnitColumn(unitKind),
                { header: "Grade", value: ({ grade }) => grade },
                { header: "Why", value: ({ withheld }) => withheld },
              ]}
            />
          </div>
        )}
      </Card>
      <GrowthAndAchievement unitKind={unitKind} title={title} estimates={rated} />
    </>
  );
}
