import { axisY, barX, text } from "@observablehq/plot";
import type { ChartSpec } from "./svg.ts";
import { ACCENT, INK } from "../colours.ts";

export interface BarChartOptions {
  readonly bars: readonly { readonly label: string; readonly value: number }[];
  readonly format: (value: number) => string;
}

/** Counts or shares, each bar labelled with its value. */
export function buildBarChart({ bars, format }: BarChartOptions): ChartSpec {
  const y = (_: unknown, index: number): number => index;
  return {
    draw: ({ narrow }) => ({
      height: bars.length * 32 + 8,
      marginTop: 4,
      marginBottom: 4,
      marginLeft: narrow ? 140 : 230,
      marginRight: 64,
      x: { axis: null },
      y: { type: "band", domain: bars.map(y), padding: 0.4 },
      marks: [
        axisY({
          tickSize: 0,
          tickFormat: (index: number) => bars[index].label,
          lineWidth: narrow ? 11 : 18,
          fill: INK,
          label: null,
        }),
        barX(bars, { y, x: "value", fill: ACCENT, fillOpacity: 0.8, rx: 2 }),
        text(bars, {
          y,
          x: "value",
          text: bars.map(({ value }) => format(value)),
          textAnchor: "start",
          dx: 6,
          fill: INK,
        }),
      ],
    }),
  };
}
