// The public API, installed as chalkline/estimation. docs/library.md lists it.
export {
  ChalklineError,
  ENGINE_VERSION,
  MISSING,
  compareRuns,
  computeGrowthByGroup,
  explainEstimate,
  fitFormula,
  fitMixedModel,
  fitModel,
  listModelColumns,
  listUnratedUnits,
  runModel,
  runStudy,
  simulateDistrict,
} from "./internal.ts";
