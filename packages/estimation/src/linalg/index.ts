export { Cholesky, computeDotProduct } from "./cholesky.ts";
export { computeCrossProducts } from "./cross-products.ts";
