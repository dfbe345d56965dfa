export * from "./achievement.ts";
export * from "./cohorts.ts";
export * from "./estimates.ts";
export * from "./levels.ts";
export * from "./missing.ts";
export * from "./names.ts";
export * from "./student-groups.ts";
