// The public API, installed as chalkline/intake. docs/library.md lists it.
export { buildOutputTable, loadPanel, readFrame, readPanel, writeTable } from "./internal.ts";
export type {
  LoadedPanel,
  OutputTable,
  PanelFile,
  PanelImport,
  QualityReport,
  ReadOptionsInput,
} from "./internal.ts";
