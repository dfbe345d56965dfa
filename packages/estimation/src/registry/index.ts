export * from "./migrations.ts";
export * from "./settings.ts";
export * from "./study-definition.ts";
export * from "../results/trace.ts";
export * from "./version.ts";
