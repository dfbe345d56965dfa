// The entry point for this repository's own code. Unlike index.ts, it may change in any release.
export { normaliseSubjectList } from "./cells/subjects.ts";
export { type CorrectedPanel, correctPanel } from "./corrections/correct-panel.ts";
export { type Correction, type CorrectionInput, correctionSchema } from "./corrections/correction.ts";
export { formatCorrectionFileName } from "./corrections/history.ts";
export { applyLaterCorrections } from "./additions/later-corrections.ts";
export { getUnitDistricts } from "./districts/unit-districts.ts";
export { FILE_ROLES, type FileRole, getFieldKind } from "./fields/fields.ts";
export { type Mapping, type MappingInput, mappingSchema } from "./layouts/mapping.ts";
export { LIMITS } from "./diagnostics/limits.ts";
export {
  type PanelFile,
  type ReadOptions,
  type ReadOptionsInput,
  readOptionsSchema,
} from "./options/read-options.ts";
export { type FilePreview, filePreviewSchema, previewFile } from "./preview.ts";
export { type QualityReport, qualityReportSchema } from "./quality/schema.ts";
export { buildSetAsideTable } from "./quality/set-aside.ts";
export { readCutScores } from "./read-cut-scores.ts";
export { readFrame } from "./read-frame.ts";
export { ROUNDING_TOLERANCE } from "./rules/shares.ts";
export { readTextRows, type TextRow } from "./read-text-rows.ts";
export { extendPanel, type LoadedPanel, loadPanel, type PanelImport, readPanel } from "./read-panel.ts";
export { fileRoleSchema, type Source, sourceSchema } from "./layouts/source.ts";
export { generateCsvChunks } from "./write/csv.ts";
export {
  type OutputCell,
  type OutputColumn,
  type OutputTable,
  buildOutputTable,
} from "./write/output-table.ts";
export { getPanelFilePath, writePanelFiles } from "./write/panel-files.ts";
export { buildStudentTable } from "./write/student-table.ts";
export { type OutputFormat, writeTable } from "./write/write-table.ts";
export { encodeTable, OUTPUT_FORMATS } from "./write/write-table.ts";
