import { dot, line, ruleX, ruleY, text } from "@observablehq/plot";
import type { ChartSpec, LegendEntry } from "./svg.ts";
import { ACCENT, INK, MUTED } from "../colours.ts";

interface ScatterPoint {
  readonly x: number;
  readonly y: number;
  readonly colour?: string;
  /** The interval of `y`, drawn as a vertical bar. */
  readonly lower?: number | null;
  readonly upper?: number | null;
  /** Drawn only on a wide chart of at most `MAX_LABELLED_POINTS` points. */
  readonly label?: string;
}

export interface ScatterChartOptions {
  readonly points: readonly ScatterPoint[];
  readonly xAxis: string;
  readonly yAxis: string;
  /** The slope, through the origin, of the line that was fitted. */
  readonly fitted?: number;
  /** The slope to compare with, drawn dashed. */
  readonly expected?: number;
  /** Where the two reference lines cross, if not at the origin. */
  readonly centre?: { readonly x: number; readonly y: number };
  /** How far the axes reach from `centre`, at least. */
  readonly minExtent?: { readonly x: number; readonly y: number };
  readonly legend?: readonly LegendEntry[];
}

const MAX_SPARSE_POINTS = 50;
const MAX_LABELLED_POINTS = 8;

export function buildScatterChart({
  points,
  xAxis,
  yAxis,
  fitted,
  expected,
  centre = { x: 0, y: 0 },
  minExtent = { x: 0, y: 0 },
  legend,
}: ScatterChartOptions): ChartSpec {
  const xs = points.map(({ x }) => x);
  const buildLinePoints = (slope: number | undefined): [number, number][] =>
    slope === undefined ? [] : [Math.min(...xs), Math.max(...xs)].map((x) => [x, slope * x]);
  // On an axis cut to fit, points that hardly vary would look as if they did.
  const minYRange = fitted === undefined ? [] : buildLinePoints(0.5).map(([, y]) => y);
  const isSparse = points.length <= MAX_SPARSE_POINTS;
  const withInterval = points.filter(({ lower }) => lower != null);
  const labelled = points.length <= MAX_LABELLED_POINTS ? points.filter(({ label }) => label) : [];
  const middleX = (Math.min(0, ...xs) + Math.max(0, ...xs)) / 2;
  return {
    legend,
    draw: ({ narrow }) => ({
      x: {
        label: xAxis,
        labelAnchor: "center",
        labelArrow: false,
        ticks: narrow ? 4 : 9,
        tickSize: 0,
        nice: true,
      },
      y: { label: yAxis, labelArrow: false, ticks: 5, tickSize: 0, grid: true, nice: true },
      color: { type: "identity" },
      marks: [
        ruleX([centre.x], { stroke: MUTED, strokeOpacity: 0.5 }),
        ruleY([centre.y], { stroke: MUTED, strokeOpacity: 0.5 }),
        ruleX([centre.x - minExtent.x, centre.x + minExtent.x], { stroke: "none" }),
        ruleY([centre.y - minExtent.y, centre.y + minExtent.y], { stroke: "none" }),
        ruleY(minYRange, { stroke: "none" }),
        line(buildLinePoints(expected), { stroke: INK, strokeDasharray: "4 4", strokeWidth: 1 }),
        line(buildLinePoints(fitted), { stroke: ACCENT }),
        ruleX(withInterval, {
          x: "x",
          y1: "lower",
          y2: "upper",
          stroke: withInterval.map(({ colour }) => colour ?? ACCENT),
          strokeOpacity: 0.25,
          strokeWidth: isSparse ? 3 : 1,
        }),
        // Each label extends towards the middle, so that the frame does not clip it.
        ...(narrow ? [] : labelled).map((point) =>
          text([point], {
            x: "x",
            y: "y",
            text: "label",
            fill: INK,
            ...(point.x < middleX ? { textAnchor: "start", dx: 8 } : { textAnchor: "end", dx: -8 }),
          }),
        ),
        dot(points, {
          x: "x",
          y: "y",
          fill: points.map(({ colour }) => colour ?? ACCENT),
          r: isSparse ? 4 : 2,
          fillOpacity: isSparse ? 1 : 0.45,
        }),
      ],
    }),
  };
}
