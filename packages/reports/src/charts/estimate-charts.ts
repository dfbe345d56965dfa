import { formatSchoolYear } from "../format.ts";
import type { Estimate } from "../types.ts";
import { GROWTH_AXIS, LEVELS } from "../wording/index.ts";
import { EXPECTED_GROWTH } from "./geometry.ts";
import { buildIntervalChart } from "./interval-chart.ts";
import { buildLineChart } from "./line-chart.ts";
import type { ChartSpec } from "./svg.ts";

export interface EstimateChartOptions {
  readonly estimates: readonly Estimate[];
  /** Names the row or the series that an estimate belongs to. */
  readonly getLabel: (estimate: Estimate) => string;
}

/** One row for each estimate that is not withheld, coloured by level. Null if there is none. */
export function buildEstimateIntervals({ estimates, getLabel }: EstimateChartOptions): ChartSpec | null {
  const rows = estimates.flatMap((row) => {
    const { estimate, lower, upper, level } = row;
    return estimate === null
      ? []
      : { label: getLabel(row), value: estimate, lower, upper, colour: LEVELS[level ?? "EXPECTED"].colour };
  });
  if (rows.length === 0) return null;
  return buildIntervalChart({
    rows,
    axis: GROWTH_AXIS,
    reference: EXPECTED_GROWTH,
    legend: Object.values(LEVELS).map(({ label, colour }) => ({ label, colour })),
  });
}

export function buildEstimateTrend({ estimates, getLabel }: EstimateChartOptions): ChartSpec {
  const points = estimates.map((row) => ({
    series: getLabel(row),
    x: row.lastYear,
    y: row.estimate,
    lower: row.lower,
    upper: row.upper,
  }));
  return buildLineChart({
    points,
    xAxis: null,
    yAxis: GROWTH_AXIS,
    formatX: formatSchoolYear,
    reference: EXPECTED_GROWTH,
  });
}
