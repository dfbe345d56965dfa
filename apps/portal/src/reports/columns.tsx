import {
  formatCount,
  formatInterval,
  formatPercent,
  formatProbability,
  formatSigned,
} from "@chalkline/reports/format";
import { isForecast } from "@chalkline/reports/selection";
import {
  describeOmittedSubjects,
  formatPeriodName,
  formatSampleSize,
  formatUnitName,
  getSampleNoun,
  PERCENTILE_LABEL,
  LEVELS,
  UNIT_NOUNS,
} from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import type { Column } from "../components/table-data.ts";
import { buildQueryString } from "../text/url.ts";
import type { Estimate, Report } from "./fragments.ts";
import { LevelLabel } from "./level.tsx";
import { getEstimateHref, getUnitHref } from "./links.ts";
import { UNIT_KIND_VIEWS } from "./unit-kinds.ts";

/** An estimate's figure, which is always the link to how it was produced. */
export function EstimateLink({ estimate }: { estimate: Pick<Estimate, "id" | "estimate"> }): ReactNode {
  return (
    <a className="figure-link" href={getEstimateHref(estimate)} title="How was this produced?">
      {estimate.estimate === null ? "Why?" : formatSigned(estimate.estimate)}
    </a>
  );
}

export function buildRangeColumns<Row extends Pick<Estimate, "lower" | "upper">>(): Column<Row>[] {
  return [
    {
      header: "Likely range (95%)",
      numeric: true,
      cell: ({ lower, upper }) => <span className="range">{formatInterval(lower, upper)}</span>,
    },
    { header: "Lower", value: ({ lower }) => lower, priority: "download" },
    { header: "Upper", value: ({ upper }) => upper, priority: "download" },
  ];
}

export function UnitLink({ estimate }: { estimate: Estimate }): ReactNode {
  return (
    <a href={getUnitHref(estimate) + buildQueryString({ run: estimate.runId })}>{formatUnitName(estimate)}</a>
  );
}

export function buildUnitColumn(kind: Estimate["unitKind"] | null): Column<Estimate> {
  return {
    header: UNIT_NOUNS[kind ?? "TEACHER"].singular,
    value: formatUnitName,
    nowrap: !UNIT_KIND_VIEWS[kind ?? "TEACHER"].wrapsName,
    cell: (row) => <UnitLink estimate={row} />,
  };
}

export const PERIOD_COLUMN: Column<Estimate> = { header: "Period", value: formatPeriodName, nowrap: true };

export const LEVEL_COLUMN: Column<Pick<Estimate, "level" | "withheld">> = {
  header: "Level",
  value: ({ level, withheld }) => (level ? LEVELS[level].label : withheld),
  cell: ({ level, withheld }) =>
    withheld ? <span className="muted small">{withheld}</span> : <LevelLabel level={level} />,
};

/** The columns of an estimate's values. `report` tells a forecast, whose count is of other years' scores. */
export function buildEstimateColumns(report?: Pick<Report, "name" | "subject">): Column<Estimate>[] {
  const isForecastReport = report !== undefined && isForecast(report);
  const subject = report?.subject;
  return [
    {
      header: "Growth",
      numeric: true,
      value: ({ estimate }) => estimate,
      cell: (row) => (
        <>
          <EstimateLink estimate={row} />
          {row.omittedSubjects && (
            <div className="muted small">{describeOmittedSubjects(row.omittedSubjects)}</div>
          )}
        </>
      ),
    },
    ...buildRangeColumns(),
    LEVEL_COLUMN,
    {
      header: "Chance above expected",
      value: (row) => row.probabilityAboveAverage,
      format: formatProbability,
      priority: "secondary",
    },
    {
      header: PERCENTILE_LABEL,
      numeric: true,
      priority: "secondary",
      value: ({ percentile }) => percentile,
      cell: ({ percentile, percentileLower, percentileUpper }) =>
        percentile !== null && (
          <>
            {formatCount(percentile)}{" "}
            <span className="muted small">
              ({formatInterval(percentileLower, percentileUpper, formatCount)})
            </span>
          </>
        ),
    },
    {
      header: "Based on",
      numeric: true,
      priority: "secondary",
      value: (row) => row.students,
      cell: (row) => (row.estimate === null ? null : formatSampleSize({ ...row, subject }, isForecastReport)),
    },
    {
      header: "Counted as",
      value: (row) => `${getSampleNoun({ ...row, subject }, isForecastReport)}s`,
      priority: "download",
    },
    { header: "Reliability", value: (row) => row.reliability, format: formatPercent, priority: "secondary" },
    { header: "Standard error", value: ({ se }) => se, priority: "download" },
    { header: "Subjects left out", value: (row) => row.omittedSubjects, priority: "download" },
  ];
}

export const ESTIMATE_COLUMNS: readonly Column<Estimate>[] = buildEstimateColumns();
