// The entry point for this repository's own code. Unlike index.ts, it may change in any release.
export * from "./arrays/heap-flag.ts";
export * from "./errors/index.ts";
export * from "./mixed/index.ts";
export * from "./models/index.ts";
export * from "./models/projection/index.ts";
export * from "./panel/index.ts";
export * from "./registry/index.ts";
export { listLinks, Scale } from "./sample/index.ts";
export * from "./simulate/index.ts";
export * from "./statistics/index.ts";
export * from "./studies/index.ts";
export { gatherCodes, gatherColumn, sortIntoGroups } from "./sample/index.ts";
