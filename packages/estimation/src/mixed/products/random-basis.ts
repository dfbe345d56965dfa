import { inverse, Matrix } from "ml-matrix";
import { computeDotProduct } from "../../linalg/cholesky.ts";
import { getRandomColumns, type RandomTerm } from "../common/design.ts";
import { createNotIdentifiedError, requireFinite } from "../common/identification.ts";

/** A column is collinear if orthogonalisation leaves less than this fraction of its norm. */
const COLLINEAR_LENGTH = 1e-11;

/** A random term's columns in an orthonormal basis, so that no scale or offset of a slope affects the fit. */
export interface RandomBasis {
  /** `undefined` represents a column of ones. */
  readonly columns: readonly (Float64Array | undefined)[];
  /** Turns effects on the basis into effects on the term's own columns. */
  readonly toOriginal: Matrix;
}

export function buildRandomBasis(term: RandomTerm): RandomBasis {
  const inputColumns = getRandomColumns(term);
  if (inputColumns.length === 1 && !inputColumns[0].values)
    return { columns: [undefined], toOriginal: Matrix.eye(1) };
  const rows = term.grouping.codes.length;
  const loadings = Matrix.zeros(inputColumns.length, inputColumns.length);
  const basis: Float64Array[] = [];
  const computeMeanProduct = (a: Float64Array, b: Float64Array): number =>
    computeDotProduct(a, 0, b, 0, rows) / rows;

  inputColumns.forEach(({ name, values }, j) => {
    const column = values?.slice() ?? new Float64Array(rows).fill(1);
    const fullLength = Math.sqrt(requireFinite(computeMeanProduct(column, column), name));
    basis.forEach((earlier, i) => {
      const loading = computeMeanProduct(earlier, column);
      for (let row = 0; row < rows; row++) column[row] -= loading * earlier[row];
      loadings.set(i, j, loading);
    });
    const length = Math.sqrt(computeMeanProduct(column, column));
    if (!(length > COLLINEAR_LENGTH * fullLength)) {
      throw createNotIdentifiedError(
        `The random slope on ${name} by ${term.group} cannot be estimated: ${name} is constant, ` +
          "or follows from the term's other columns.",
      );
    }
    for (let row = 0; row < rows; row++) column[row] /= length;
    loadings.set(j, j, length);
    basis.push(column);
  });
  return {
    columns: basis.map((column, j) => (j === 0 && !inputColumns[0].values ? undefined : column)),
    toOriginal: inverse(loadings),
  };
}
