import {
  formatCount,
  formatDecimal,
  formatGradeName,
  formatNumber,
  formatSchoolYear,
} from "@chalkline/reports/format";
import { formatAchievement, formatSubjectName, PERCENTILE_MEANING } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { IntervalChart } from "../charts/charts.tsx";
import { Figure } from "../charts/figure.tsx";
import type { Column } from "../components/table-data.ts";
import type { Estimate, Report } from "./fragments.ts";

export interface MedianRow {
  readonly label: string;
  readonly value: number;
  readonly lower: number | null;
  readonly upper: number | null;
  readonly students: number | null;
  readonly achievement: number | null;
  readonly mean?: Pick<Estimate, "meanSgp" | "meanSgpLower" | "meanSgpUpper">;
}

const COLUMNS: readonly Column<MedianRow>[] = [
  { header: "Students", value: ({ label }) => label },
  { header: "Median percentile", value: ({ value }) => value, format: formatNumber },
  {
    header: "95% range",
    value: ({ lower, upper }) => `${formatNumber(lower)} to ${formatNumber(upper)}`,
    nowrap: true,
  },
  {
    header: "Achievement",
    value: ({ achievement }) => achievement,
    cell: ({ achievement }) => (achievement === null ? null : formatAchievement(achievement)),
    numeric: true,
    priority: "secondary",
  },
  { header: "Count", value: ({ students }) => students, format: formatCount, priority: "secondary" },
];

const MEAN_COLUMN: Column<MedianRow> = {
  header: "Mean percentile (95% range)",
  value: ({ mean }) =>
    mean &&
    `${formatDecimal(mean.meanSgp, 1)} (${formatDecimal(mean.meanSgpLower, 1)} to ${formatDecimal(mean.meanSgpUpper, 1)})`,
  priority: "secondary",
};

export function MedianFigure({
  title,
  about,
  rows,
  chart,
}: {
  title: string;
  about: Record<string, string>;
  rows: readonly MedianRow[];
  /** Replaces the chart of intervals. */
  chart?: ReactNode;
}): ReactNode {
  return (
    <Figure
      title={title}
      about={about}
      rows={rows}
      columns={rows.some(({ mean }) => mean) ? [...COLUMNS, MEAN_COLUMN] : COLUMNS}
    >
      {chart ?? (
        <IntervalChart
          label={`${title}, with 95% ranges`}
          rows={rows}
          axis="Median growth percentile"
          reference={{ value: 50, label: "Typical" }}
        />
      )}
    </Figure>
  );
}

/** A row for each grade of `year` in one unit's `estimates`. */
export function buildGradeRows(estimates: readonly Estimate[], year: number): MedianRow[] {
  return estimates.flatMap((row) =>
    row.span === "YEAR" && row.year === year && row.medianSgp !== null
      ? {
          label: row.grade === null ? "Course" : formatGradeName(row.grade),
          value: row.medianSgp,
          lower: row.medianSgpLower,
          upper: row.medianSgpUpper,
          students: row.students,
          achievement: row.meanAchievement,
          mean: row,
        }
      : [],
  );
}

/** One unit's median percentiles in its latest year. Null for a model that has none. */
export function LatestMedians({
  report,
  estimates,
}: {
  report: Report;
  estimates: readonly Estimate[];
}): ReactNode {
  const years = estimates.filter(({ medianSgp }) => medianSgp !== null).map(({ lastYear }) => lastYear);
  if (years.length === 0) return null;
  const year = Math.max(...years);
  const about = { Subject: formatSubjectName(report.subject), Period: formatSchoolYear(year) };
  const rows = buildGradeRows(estimates, year);
  return (
    <div className="stack tight">
      <h3>Median growth percentile, {about.Period}</h3>
      <p>
        {rows
          .map(({ label, value, lower, upper }) => `${label}: ${value} (95% range ${lower} to ${upper}).`)
          .join(" ")}
      </p>
      <p className="muted small">{PERCENTILE_MEANING}</p>
      <MedianFigure title={`Median growth percentile in ${about.Subject}`} about={about} rows={rows} />
    </div>
  );
}
