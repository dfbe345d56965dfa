export * from "./products.ts";
export * from "./regress.ts";
export * from "./sums.ts";
export * from "./terms.ts";
export * from "./within-products.ts";
