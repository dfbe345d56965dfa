export { checkMultiYearRatings } from "./coherence/study.ts";
export { RATINGS_FILE_COLUMNS } from "./common/ratings-file.ts";
export { getRunRatings } from "./common/ratings.ts";
export { listFormulaAttributes } from "./mixed-model/dataset-frame.ts";
export * from "./registry.ts";
