import { formatInterval, formatSchoolYear, formatSigned } from "@chalkline/reports/format";
import { filterByRun, selectHeadline } from "@chalkline/reports/selection";
import type { Estimate as Result } from "@chalkline/reports/types";
import { formatSubjectName } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { Card } from "../components/layout.tsx";
import type { Column } from "../components/table-data.ts";
import { Table } from "../components/table.tsx";
import type { Estimate, Report } from "./fragments.ts";
import { getHeadlineId } from "./headline.tsx";
import { LevelLabel } from "./level.tsx";

/** With fewer, the subjects' own cards are as quick to read. */
const MIN_REPORT_COUNT = 4;

interface Row {
  readonly report: Report;
  readonly latestYear: Result | null;
  readonly multiYear: Result | null;
}

function buildPeriodColumn(
  header: string,
  period: "latestYear" | "multiYear",
  lastYear: number,
): Column<Row> {
  return {
    header,
    cell: ({ [period]: result }) =>
      result?.estimate == null ? (
        <span className="muted">No result</span>
      ) : (
        <div className="glance">
          <LevelLabel level={result.level} />
          <strong>{formatSigned(result.estimate)}</strong>
          <span className="muted small">
            {formatInterval(result.lower, result.upper)}
            {result.lastYear !== lastYear && ` (${formatSchoolYear(result.lastYear)})`}
          </span>
        </div>
      ),
  };
}

interface AtAGlanceProps {
  /** One run for each subject. */
  readonly reports: readonly Report[];
  readonly estimates: readonly Estimate[];
}

/** The figures of a unit's `Headline` cards in one table, which links to each. */
export function AtAGlance({ reports, estimates }: AtAGlanceProps): ReactNode {
  if (reports.length < MIN_REPORT_COUNT) return null;
  const rows = reports.map((report) => ({
    report,
    ...selectHeadline(filterByRun(estimates, report), report.levelRule),
  }));
  const lastYear = Math.max(...rows.map((row) => (row.latestYear ?? row.multiYear)?.lastYear ?? 0));
  return (
    <Card
      title="At a glance"
      description="Growth against expected, with its likely range. Each subject is explained below."
    >
      <Table<Row>
        title="Results at a glance"
        rows={rows}
        downloadHref={null}
        columns={[
          {
            header: "Subject",
            cell: ({ report }) => (
              <a href={`#${getHeadlineId(report)}`}>{formatSubjectName(report.subject)}</a>
            ),
          },
          buildPeriodColumn(`Latest year, ${formatSchoolYear(lastYear)}`, "latestYear", lastYear),
          buildPeriodColumn("Multi-year", "multiYear", lastYear),
        ]}
      />
    </Card>
  );
}
