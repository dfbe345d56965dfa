import { computeDotProduct } from "../../linalg/index.ts";
import { addMultiple, multiplyElementwise } from "../../regression/index.ts";
import { createFormulaError } from "./expression.ts";

/**
 * R's orthonormal polynomials of degree 1 to `degree` over the values that are present, by their three-term recurrence.
 * Its coefficients come from the sorted values, so that rounding does not depend on the order of the rows.
 */
export function buildOrthogonalPolynomials(
  values: Float64Array,
  degree: number,
  label: string,
): Float64Array[] {
  const sorted = values.filter(Number.isFinite).sort();
  if (sorted.filter((value, i) => value !== sorted[i - 1]).length <= degree)
    throw createFormulaError(`${label} needs more than ${degree} distinct values.`);
  const [basis, columns] = [sorted, values].map(({ length }): Float64Array[] => [
    new Float64Array(length),
    new Float64Array(length).fill(1 / Math.sqrt(sorted.length)),
  ]);
  for (let order = 1, previousNorm = 0; order <= degree; order++) {
    const shift = computeDotProduct(
      multiplyElementwise(sorted, basis[order]),
      0,
      basis[order],
      0,
      sorted.length,
    );
    const advance = (points: Float64Array, polynomials: readonly Float64Array[]): Float64Array => {
      const next = points.map((point, row) => (point - shift) * polynomials[order][row]);
      addMultiple(-previousNorm, polynomials[order - 1], next);
      return next;
    };
    const [nextBasis, nextColumn] = [advance(sorted, basis), advance(values, columns)];
    const norm = Math.sqrt(computeDotProduct(nextBasis, 0, nextBasis, 0, sorted.length));
    basis.push(nextBasis.map((value) => value / norm));
    columns.push(nextColumn.map((value) => value / norm));
    previousNorm = norm;
  }
  return columns.slice(2);
}
