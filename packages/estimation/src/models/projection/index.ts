export { projectionDetails } from "./details.ts";
export { projection } from "./model.ts";
export { classifyOutlook, OUTLOOKS, type ProjectionSettings, projectionSettings } from "./settings.ts";
export type { ProjectionColumn } from "./students.ts";
