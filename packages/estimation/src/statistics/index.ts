export * from "./distributions.ts";
export * from "./moments.ts";
export * from "./random.ts";
export * from "./ranks.ts";
export * from "./percentile-histogram.ts";
export * from "./selection.ts";
