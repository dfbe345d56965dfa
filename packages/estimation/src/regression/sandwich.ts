import { computeDotProduct } from "../linalg/index.ts";
import type { TermProducts } from "./products.ts";
import { centreProducts, sumColumnsByGroup, sumByGroup, multiplyElementwise, type Groups } from "./sums.ts";
import type { Term } from "./terms.ts";

/** What measurement error in one column adds to each row's estimating equation for that column. */
export interface ErrorShift {
  readonly column: number;
  readonly values: Float64Array;
}

/** Row i's estimating equation is w·e·(x − its group's mean of x), plus the shifts. */
export interface EstimatingEquations {
  readonly terms: readonly Term[];
  readonly termProducts: TermProducts;
  readonly groups: Groups;
  /** Groups × columns. */
  readonly means: Float64Array;
  readonly weightedResiduals: Float64Array;
  readonly shifts: readonly ErrorShift[];
}

/** The sum over rows of each equation's outer product with itself: the middle of HC0. */
export function computeRowMeat({
  terms,
  termProducts,
  groups,
  means,
  weightedResiduals,
  shifts,
}: EstimatingEquations): Float64Array {
  const width = means.length / groups.count;
  const squares = multiplyElementwise(weightedResiduals, weightedResiduals);
  const meat = termProducts.sumWeighted(squares);
  centreProducts(meat, means, sumColumnsByGroup(terms, squares, groups), sumByGroup(squares, groups));

  for (const { column, values } of shifts) {
    const both = multiplyElementwise(weightedResiduals, values);
    const sums = sumColumnsByGroup(terms, both, groups);
    const totals = sumByGroup(both, groups);
    for (let at = 0; at < sums.length; at++) {
      const product = sums[at] - totals[Math.floor(at / width)] * means[at];
      meat[column * width + (at % width)] += product;
      meat[(at % width) * width + column] += product;
    }
    for (const other of shifts)
      meat[column * width + other.column] += computeDotProduct(values, 0, other.values, 0, values.length);
  }
  return meat;
}

/** The same, with the equations summed within each cluster first. */
export function computeClusterMeat(
  { terms, groups, means, weightedResiduals, shifts }: EstimatingEquations,
  clusters: Groups,
): Float64Array {
  const width = means.length / groups.count;
  const sums = sumColumnsByGroup(terms, weightedResiduals, clusters);
  for (let row = 0; row < weightedResiduals.length;) {
    const cluster = clusters.codes[row];
    const group = groups.codes[row];
    let total = 0;
    do total += weightedResiduals[row];
    while (
      ++row < weightedResiduals.length &&
      clusters.codes[row] === cluster &&
      groups.codes[row] === group
    );
    for (let i = 0; i < width; i++) sums[cluster * width + i] -= total * means[group * width + i];
  }
  for (const { column, values } of shifts)
    sumByGroup(values, clusters).forEach((total, cluster) => (sums[cluster * width + column] += total));
  const meat = new Float64Array(width * width);
  for (let at = 0; at < sums.length; at += width)
    for (let i = 0; i < width; i++)
      for (let j = 0; j < width; j++) meat[i * width + j] += sums[at + i] * sums[at + j];
  return meat;
}

/** B·M·B for symmetric matrices. */
export function computeSandwich(bread: Float64Array, meat: Float64Array, size: number): Float64Array {
  const multiplyByTranspose = (a: Float64Array, b: Float64Array): Float64Array =>
    a.map((_, at) => computeDotProduct(a, at - (at % size), b, (at % size) * size, size));
  return multiplyByTranspose(multiplyByTranspose(bread, meat), bread);
}
