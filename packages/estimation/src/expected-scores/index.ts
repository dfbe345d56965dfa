export * from "./covariance.ts";
export * from "./patterns.ts";
export * from "./predictors.ts";
export * from "./sample.ts";
export * from "./settings.ts";
