export type { FixedTerm, Grouping, MixedDesign, RandomColumn, RandomTerm } from "./common/design.ts";
export { fitMixedModel } from "./fit/fit.ts";
export { fitFormula, type FormulaFit, type FormulaOptions } from "./formula/fit-formula.ts";
export { classifyFormulaColumns } from "./formula/column-uses.ts";
export { hasRandomTerms, listFormulaColumns } from "./formula/formula.ts";
export { type ConditionalMode, type FitReport, buildFitTables } from "./formula/report.ts";
export type {
  FitMethod,
  FitOptions,
  FixedEffect,
  LevelEffects,
  MixedFit,
  RandomEffect,
} from "./common/result.ts";
export type { MembershipTerm, MultivariateDesign, MultivariateFit } from "./multivariate/design.ts";
export { fitMultivariateModel, VARIANCE_FLOOR } from "./multivariate/fit.ts";
export { fitLeastSquares, type LeastSquaresFit, type LeastSquaresOptions } from "./least-squares/fit.ts";
export { buildRegressionTables, type RegressionReport } from "./least-squares/report.ts";
