import { areaY, dot, line, ruleX, ruleY, text } from "@observablehq/plot";
import type { ChartSpec, LegendEntry } from "./svg.ts";
import { INK, SERIES_COLOURS } from "../colours.ts";

export interface LinePoint {
  readonly series: string;
  readonly x: number;
  readonly y: number | null;
  readonly lower?: number | null;
  readonly upper?: number | null;
}

export interface LineChartOptions {
  readonly points: readonly LinePoint[];
  readonly xAxis: string | null;
  readonly yAxis: string;
  readonly formatX?: (x: number) => string;
  readonly reference?: { readonly value: number; readonly label: string };
}

const MAX_DOTS = 30;
const MAX_BANDS = 2;
const SYMBOLS = ["circle", "square", "diamond", "cross", "star", "wye", "triangle"];

/** Text equivalents of `SYMBOLS`, for the legend. */
const SYMBOL_MARKS = ["●", "■", "◆", "✚", "★", "Y", "▲"];

export function buildSeriesLegend(names: readonly string[]): LegendEntry[] {
  return [...new Set(names)].map((label, index) => ({
    label,
    colour: SERIES_COLOURS[index % SERIES_COLOURS.length],
  }));
}

function buildColourScale(legend: readonly LegendEntry[]): { domain: string[]; range: string[] } {
  return { domain: legend.map(({ label }) => label), range: legend.map(({ colour }) => colour) };
}

/** Series over years, lags or any other steps, each within its interval. */
export function buildLineChart({
  points,
  xAxis,
  yAxis,
  formatX = String,
  reference,
}: LineChartOptions): ChartSpec {
  const legend = buildSeriesLegend(points.map(({ series }) => series));
  const steps = [...new Set(points.map(({ x }) => x))].sort((a, b) => a - b);
  const bySeries = legend.map(({ label }) =>
    points.filter(({ series }) => series === label).sort((a, b) => a.x - b.x),
  );
  const dense = steps.length > MAX_DOTS;
  const banded = dense || legend.length <= MAX_BANDS;
  const references = reference ? [reference] : [];
  return {
    legend: dense
      ? legend
      : legend.map((entry, index) => ({ ...entry, symbol: SYMBOL_MARKS[index % SYMBOL_MARKS.length] })),
    draw: ({ narrow }) => {
      const stride = Math.ceil(steps.length / (narrow ? 4 : 12));
      const ticks = steps.filter((_, index) => (steps.length - 1 - index) % stride === 0);
      return {
        x: {
          label: xAxis,
          labelAnchor: "center",
          labelArrow: false,
          ticks,
          tickFormat: (x: number) => formatX(x),
          tickSize: 0,
          // The reference line's label stands to the left of the first point.
          insetLeft: reference ? 72 : 24,
          insetRight: 24,
        },
        y: { label: yAxis, labelArrow: false, grid: true, nice: true, ticks: 5, tickSize: 0, insetTop: 12 },
        color: buildColourScale(legend),
        symbol: { domain: legend.map(({ label }) => label), range: SYMBOLS },
        marks: [
          ruleY(references, { y: "value", stroke: INK }),
          (banded ? bySeries : []).map((series) =>
            areaY(series, { x: "x", y1: "lower", y2: "upper", fill: "series", fillOpacity: 0.1 }),
          ),
          text(references, {
            y: "value",
            text: "label",
            frameAnchor: "left",
            dx: 4,
            dy: -9,
            fill: INK,
            stroke: "white",
          }),
          bySeries.map((series, index) => {
            // Set side by side, so that one interval does not hide another.
            const position = {
              x: "x",
              dx: banded ? 0 : (index - (legend.length - 1) / 2) * (narrow ? 3 : 7),
            };
            const path = line(series, { ...position, y: "y", stroke: "series", strokeWidth: 2 });
            if (dense) return path;
            return [
              ruleX(series, {
                ...position,
                y1: "lower",
                y2: "upper",
                stroke: "series",
                strokeOpacity: 0.5,
              }),
              path,
              dot(series, {
                ...position,
                y: "y",
                fill: "series",
                symbol: "series",
                r: 4.5,
                stroke: "white",
              }),
            ];
          }),
        ],
      };
    },
  };
}
