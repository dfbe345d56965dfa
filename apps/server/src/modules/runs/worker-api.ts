// The exports that other modules' workers use. Nothing here may load GraphQL or the database client.
export { type FinishedRun, finishModel, type RunDraft } from "./compute.ts";
export * from "./explanation-file.ts";
export {
  buildModelResult,
  findIntegrityError,
  type IntegrityCheckInput,
  parseEstimates,
  type StoredResult,
  type StoredRows,
} from "./integrity.ts";
export { readRunSettings } from "./registry.ts";
export { areStudentResultsEqual, readStudentFile } from "./student-file.ts";
export { computeStudy, type StudySource } from "./study-compute.ts";
export { hasResultFile, listSettingTexts, rejectIdentifyingSettings } from "./study-personal-rows.ts";
export { type SchoolGroup, unpackGroups } from "./growth-record.ts";
