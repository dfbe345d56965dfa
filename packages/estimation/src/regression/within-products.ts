import { sum } from "../statistics/index.ts";
import { computeTermProducts } from "./products.ts";
import { computeErrorCorrections } from "./regress.ts";
import { centreProducts, sumColumnsByGroup, divideRows, toGroups, sumByGroup } from "./sums.ts";
import type { Term } from "./terms.ts";

export interface WithinProducts {
  /** Row-major, `width` × `width`. */
  readonly products: Float64Array;
  readonly width: number;
  /** Each column's sum of squares before centring, the reference for collinearity. */
  readonly sumsOfSquares: Float64Array;
}

/** Unweighted cross-products of the terms about their group means, net of any `errorVariances`. */
export function computeWithinProducts(terms: readonly Term[], groupCodes: Int32Array): WithinProducts {
  const groups = toGroups(groupCodes);
  const weights = new Float64Array(groupCodes.length).fill(1);
  const sums = sumColumnsByGroup(terms, weights, groups);
  const totals = sumByGroup(weights, groups);
  const products = computeTermProducts(terms, weights);
  const width = Math.sqrt(products.length);
  const sumsOfSquares = Float64Array.from({ length: width }, (_, column) => products[column * (width + 1)]);
  centreProducts(products, divideRows(sums, totals), sums, totals);
  for (const { column, values } of computeErrorCorrections(terms, weights, groupCodes, totals))
    products[column * (width + 1)] -= sum(values);
  return { products, width, sumsOfSquares };
}
