export { buildSplineTerm, chooseKnots, evaluateTerm, type SplineTerm } from "./spline.ts";
export { fitQuantiles, type QuantileFit } from "./fit.ts";
