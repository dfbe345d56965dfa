import { EigenvalueDecomposition, Matrix } from "ml-matrix";

export interface Eigendecomposition {
  /** In ascending order. */
  readonly values: number[];
  /** One in each column. */
  readonly vectors: Matrix;
}

export function computeEigendecomposition(symmetric: Matrix): Eigendecomposition {
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(symmetric, {
    assumeSymmetric: true,
  });
  return { values: realEigenvalues, vectors: eigenvectorMatrix };
}

/** The symmetric matrix with the same eigenvectors, and `change` applied to each eigenvalue. */
export function mapEigenvalues(symmetric: Matrix, change: (value: number) => number): Matrix {
  const { values, vectors } = computeEigendecomposition(symmetric);
  return applyCongruence(vectors, Matrix.diag(values.map(change)));
}

/** A·S·A′ */
export function applyCongruence(a: Matrix, s: Matrix): Matrix {
  return a.mmul(s).mmul(a.transpose());
}

export function toSquareMatrix(entries: Float64Array): Matrix {
  const size = Math.sqrt(entries.length);
  return Matrix.from1DArray(size, size, entries);
}

export function toRowMajor(matrix: Matrix): Float64Array {
  return Float64Array.from(matrix.to1DArray());
}
