import { plot, type PlotOptions } from "@observablehq/plot";
import { parseHTML } from "linkedom";

export interface Canvas {
  readonly width: number;
  /** Selects fewer ticks and shorter labels. */
  readonly narrow: boolean;
}

export interface LegendEntry {
  readonly label: string;
  readonly colour: string;
  /** A character with the shape of the series' points. A dot if omitted. */
  readonly symbol?: string;
}

/** A chart's scales and marks, before any markup. The page or document draws the legend. */
export interface ChartSpec {
  readonly draw: (canvas: Canvas) => PlotOptions;
  readonly legend?: readonly LegendEntry[];
}

/** Renders `chart` as SVG text, without a browser. It is hidden from screen readers, so the caller labels it. */
export function renderChartSvg(chart: ChartSpec, canvas: Canvas): string {
  const svg = plot({
    document: parseHTML("<html></html>").document,
    width: canvas.width,
    height: canvas.narrow ? 250 : 300,
    marginTop: 30,
    marginBottom: 44,
    marginLeft: 46,
    ...chart.draw(canvas),
  });
  svg.setAttribute("aria-hidden", "true");
  return svg.outerHTML;
}
