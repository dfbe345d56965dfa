export * from "./bar-chart.ts";
export * from "./estimate-charts.ts";
export { EXPECTED_GROWTH } from "./geometry.ts";
export * from "./histogram.ts";
export * from "./interval-chart.ts";
export * from "./line-chart.ts";
export * from "./scatter-chart.ts";
export * from "./svg.ts";
export { SERIES_COLOURS } from "../colours.ts";
