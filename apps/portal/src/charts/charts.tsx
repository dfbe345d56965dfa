import {
  buildBarChart,
  buildEstimateIntervals,
  buildEstimateTrend,
  buildHistogram,
  buildIntervalChart,
  buildLineChart,
  buildScatterChart,
  renderChartSvg,
  type BarChartOptions,
  type Canvas,
  type ChartSpec,
  type EstimateChartOptions,
  type HistogramOptions,
  type IntervalChartOptions,
  type LineChartOptions,
  type ScatterChartOptions,
} from "@chalkline/reports/charts";
import type { ReactNode } from "react";

interface Labelled {
  /** What the chart shows, for someone who cannot see it. */
  readonly label: string;
}

const WIDE: Canvas = { width: 960, narrow: false };
const NARROW: Canvas = { width: 360, narrow: true };

/** Drawn on the server at two widths, since text in a scaled-down chart cannot be read on a phone. */
function Chart({ label, chart }: Labelled & { readonly chart: ChartSpec | null }): ReactNode {
  if (!chart) return null;
  const { legend = [] } = chart;
  return (
    <div className="stack tight">
      {legend.length > 1 && (
        <ul className="legend">
          {legend.map(({ label, colour, symbol }) => (
            <li key={label}>
              <span className="legend-symbol" style={{ color: colour }} data-symbol={symbol ?? "●"} />
              {label}
            </li>
          ))}
        </ul>
      )}
      <div className="chart" role="img" aria-label={label}>
        <div className="chart-wide" dangerouslySetInnerHTML={{ __html: renderChartSvg(chart, WIDE) }} />
        <div className="chart-narrow" dangerouslySetInnerHTML={{ __html: renderChartSvg(chart, NARROW) }} />
      </div>
    </div>
  );
}

export function BarChart({ label, ...options }: Labelled & BarChartOptions): ReactNode {
  return <Chart label={label} chart={buildBarChart(options)} />;
}

export function Histogram({ label, ...options }: Labelled & HistogramOptions): ReactNode {
  return <Chart label={label} chart={buildHistogram(options)} />;
}

export function IntervalChart({ label, ...options }: Labelled & IntervalChartOptions): ReactNode {
  return <Chart label={label} chart={buildIntervalChart(options)} />;
}

export function LineChart({ label, ...options }: Labelled & LineChartOptions): ReactNode {
  return <Chart label={label} chart={buildLineChart(options)} />;
}

export function ScatterChart({ label, ...options }: Labelled & ScatterChartOptions): ReactNode {
  return <Chart label={label} chart={buildScatterChart(options)} />;
}

export function EstimateIntervals({ label, ...options }: Labelled & EstimateChartOptions): ReactNode {
  return <Chart label={label} chart={buildEstimateIntervals(options)} />;
}

export function EstimateTrend({ label, ...options }: Labelled & EstimateChartOptions): ReactNode {
  return <Chart label={label} chart={buildEstimateTrend(options)} />;
}
