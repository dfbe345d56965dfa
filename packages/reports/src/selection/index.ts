export * from "./changes.ts";
export * from "./estimates.ts";
export * from "./periods.ts";
export * from "./reports.ts";
export * from "./weights.ts";
export * from "./year-results.ts";
export { roundToTotal } from "../rounding.ts";
