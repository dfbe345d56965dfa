import { axisX, axisY, dot, gridX, ruleX, ruleY, text } from "@observablehq/plot";
import { computeHalfRange, type Interval } from "./geometry.ts";
import type { ChartSpec, LegendEntry } from "./svg.ts";
import { ACCENT, INK } from "../colours.ts";

interface IntervalRow extends Interval {
  readonly label: string;
  readonly colour?: string;
}

export interface IntervalChartOptions {
  readonly rows: readonly IntervalRow[];
  readonly axis: string;
  /** The value that rows are compared with. The axis is centred on it. */
  readonly reference: { readonly value: number; readonly label: string };
  readonly legend?: readonly LegendEntry[];
}

const ROW_HEIGHT = 25;
/** A narrow chart has each label above its row, where it has the full width. */
const NARROW_ROW_HEIGHT = 38;
const CHARACTER_WIDTH = 6.8;

/** One row for each estimate: a dot within its interval. */
export function buildIntervalChart({ rows, axis, reference, legend }: IntervalChartOptions): ChartSpec {
  const halfRange = computeHalfRange(rows, reference.value);
  const labelWidth = Math.max(...rows.map((row) => row.label.length)) * CHARACTER_WIDTH;
  // Rows are placed by position, since two teachers can share a name.
  const y = (_: unknown, index: number): number => index;
  const colour = (row: IntervalRow): string => row.colour ?? ACCENT;

  return {
    legend,
    draw: ({ narrow }) => {
      const marginLeft = narrow ? 16 : Math.min(labelWidth, 360) + 14;
      const ticks = narrow ? 4 : 9;
      return {
        height: rows.length * (narrow ? NARROW_ROW_HEIGHT : ROW_HEIGHT) + 70,
        marginTop: 26,
        marginLeft,
        marginRight: 16,
        x: { domain: [reference.value - halfRange, reference.value + halfRange], nice: true },
        y: { type: "point", domain: rows.map(y), insetTop: narrow ? 10 : 0 },
        color: { type: "identity" },
        marks: [
          gridX({ ticks }),
          axisX({
            ticks,
            tickSize: 0,
            label: axis,
            labelAnchor: narrow ? "right" : "center",
            labelArrow: false,
          }),
          axisY({
            ticks: narrow ? [] : undefined,
            tickSize: 0,
            tickFormat: (index: number) => rows[index].label,
            lineWidth: marginLeft / 12.5,
            textOverflow: "ellipsis-middle",
            fill: INK,
            label: null,
          }),
          ruleX([reference.value], { stroke: INK }),
          text([reference], { x: "value", text: "label", frameAnchor: "top", dy: -18, fill: INK }),
          text(narrow ? rows : [], {
            y,
            text: "label",
            frameAnchor: "left",
            dy: -15,
            lineWidth: 27,
            textOverflow: "ellipsis-middle",
            fill: INK,
            stroke: "white",
          }),
          ruleY(rows, {
            y,
            x1: "lower",
            x2: "upper",
            stroke: colour,
            strokeWidth: 6,
            strokeOpacity: 0.35,
            strokeLinecap: "round",
          }),
          dot(rows, { y, x: "value", fill: colour, r: 5.5, stroke: "white", strokeWidth: 1.5 }),
        ],
      };
    },
  };
}
