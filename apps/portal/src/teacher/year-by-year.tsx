import { formatGradeName } from "@chalkline/reports/format";
import { isForecast, orderPeriods, sortDistinct } from "@chalkline/reports/selection";
import { formatSubjectName } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { EstimateTrend } from "../charts/charts.tsx";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import { buildEstimateColumns, PERIOD_COLUMN } from "../reports/columns.tsx";
import type { Estimate, Report } from "../reports/fragments.ts";

/** A teacher's single-year results. Nothing, for a method that gives one figure for all years. */
export function YearByYear({
  report,
  estimates,
}: {
  report: Report;
  estimates: readonly Estimate[];
}): ReactNode {
  const annual = estimates.filter(({ span }) => span === "YEAR");
  if (annual.length < 2) return null;
  const rated = annual.filter(({ estimate }) => estimate !== null);
  const hasOneGradePerYear = sortDistinct(rated.map(({ year }) => year)).length === rated.length;
  const getLabel = ({ grade }: Pick<Estimate, "grade">): string =>
    hasOneGradePerYear || grade === null ? "Single year" : formatGradeName(grade);
  return (
    <Card
      title="Year by year"
      description={
        isForecast(report)
          ? "Each year is a forecast from the teacher's other years, so a year's own students have no part in it."
          : `A single year rests on one set of students and often swings. ${annual.length < estimates.length ? "The multi-year result is steadier." : "Look for a pattern that lasts."}`
      }
    >
      {sortDistinct(rated.map(({ year }) => year)).length > 1 && (
        <EstimateTrend
          label="Growth by year, with 95% ranges. The table below has the same figures."
          estimates={orderPeriods(rated)}
          getLabel={getLabel}
        />
      )}
      <Table
        title="Results by year"
        about={{ Subject: formatSubjectName(report.subject) }}
        rows={orderPeriods(annual)}
        columns={[PERIOD_COLUMN, ...buildEstimateColumns(report)]}
        footer={<span className="screen-only">Choose a figure to see how it was produced.</span>}
      />
    </Card>
  );
}
