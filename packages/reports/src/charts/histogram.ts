import { rectY, ruleX, ruleY } from "@observablehq/plot";
import type { ChartSpec } from "./svg.ts";
import { ACCENT, INK } from "../colours.ts";

export interface HistogramOptions {
  readonly bins: readonly {
    readonly from: number;
    readonly to: number;
    readonly all: number;
    readonly part?: number;
  }[];
  readonly xAxis: string;
  readonly yAxis: string;
  /** Names `all` and `part`, where a part is drawn in front of the whole. */
  readonly names?: readonly [all: string, part: string];
  readonly formatY?: (value: number) => string;
  /** Where to draw a line, such as at expected growth or at an even spread. */
  readonly reference?: { readonly x?: number; readonly y?: number };
}

const BACKGROUND_BAR_COLOUR = "#b9c6c3";

export function buildHistogram({
  bins,
  xAxis,
  yAxis,
  names,
  formatY,
  reference = {},
}: HistogramOptions): ChartSpec {
  const legend = names?.map((name, index) => ({
    label: name,
    colour: index === 0 ? BACKGROUND_BAR_COLOUR : ACCENT,
  }));
  return {
    legend,
    draw: ({ width, narrow }) => {
      const inset = (width / bins.length) * 0.2;
      return {
        height: 250,
        x: { label: xAxis, labelAnchor: "center", labelArrow: false, ticks: narrow ? 4 : 9 },
        y: {
          label: yAxis,
          labelArrow: false,
          tickFormat: formatY && ((y: number) => formatY(y)),
          ticks: 4,
          tickSize: 0,
          grid: true,
        },
        marks: [
          rectY(bins, {
            x1: "from",
            x2: "to",
            y: "all",
            fill: names ? BACKGROUND_BAR_COLOUR : ACCENT,
            insetLeft: 1,
          }),
          names &&
            rectY(bins, {
              x1: "from",
              x2: "to",
              y: "part",
              fill: ACCENT,
              insetLeft: inset,
              insetRight: inset,
            }),
          ruleX([reference.x], { stroke: INK }),
          ruleY([0, reference.y], { stroke: INK }),
        ],
      };
    },
  };
}
