export * from "./settings.ts";
export * from "./test-errors.ts";
export * from "./score-tracking.ts";
