import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { buildIntervalChart } from "./interval-chart.ts";
import { renderChartSvg } from "./svg.ts";

function renderChart(rows) {
  const chart = buildIntervalChart({ rows, axis: "Growth", reference: { value: 0, label: "Expected" } });
  return parseHTML(renderChartSvg(chart, { width: 960, narrow: false })).document.querySelector("svg")!;
}

test("a name stays text in a chart", () => {
  const label = '<img src="x">&amp;';
  const chart = renderChart([{ label, value: 1, lower: 0, upper: 2 }]);
  expect(chart.querySelector("img")).toBeNull();
  expect(chart.textContent).toContain(label);
});

test("two teachers with one name get a row each, on their own side of the reference", () => {
  const chart = renderChart(
    [-1, 1].map((value) => ({ label: "Simulated teacher", value, lower: value - 1, upper: value + 1 })),
  );
  const [below, above] = [...chart.querySelectorAll("circle")].map((dot) =>
    ["cx", "cy"].map((name) => Number(dot.getAttribute(name))),
  );
  const reference = Number(chart.querySelector('[aria-label="rule"] line')!.getAttribute("x1"));
  expect(below[1]).toBeLessThan(above[1]);
  expect(below[0]).toBeLessThan(reference);
  expect(reference - below[0]).toBeCloseTo(above[0] - reference);
});

test("the SVG needs no CSS variables, which a PDF lacks", () => {
  expect(renderChart([{ label: "A", value: 1, lower: 0, upper: 2 }]).outerHTML).not.toContain("var(");
});
