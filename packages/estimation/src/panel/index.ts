export * from "./column.ts";
export * from "./grades.ts";
export { dropIdentifyingColumns, isIdentifyingColumn } from "./identifying-columns.ts";
export * from "./panel.ts";
export * from "./prior-terms.ts";
export * from "./source-line.ts";
export * from "./unit-kinds.ts";
