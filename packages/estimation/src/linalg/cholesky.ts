/** Rounding leaves about 1e-14 of a collinear column's sum of squares, so a smaller fraction than this counts as 0. */
const COLLINEARITY_TOLERANCE = 1e-11;

/**
 * The Cholesky factor of a matrix of cross-products. Columns are taken in order, and one that the earlier ones
 * explain is dropped: its coefficient, and its row and column of the inverse, are 0. Matrices are row-major.
 */
export class Cholesky {
  readonly size: number;
  /** The factor L, with a column of zeros for each dropped column. */
  readonly lower: Float64Array;
  readonly kept: number[] = [];
  readonly dropped: number[] = [];

  /**
   * @param matrix Symmetric, `size` × `size`. Only its upper triangle is read.
   * @param sumsOfSquares What each column's unexplained part is compared with, if not the diagonal. Give the
   * sums from before group means were removed, or a column that is constant within groups survives as noise.
   */
  constructor(matrix: Float64Array, size: number, sumsOfSquares?: ArrayLike<number>) {
    this.size = size;
    const lower = (this.lower = new Float64Array(size * size));
    for (let i = 0; i < size; i++) {
      const row = i * size;
      for (const j of this.kept) {
        lower[row + j] =
          (matrix[j * size + i] - computeDotProduct(lower, row, lower, j * size, j)) / lower[j * size + j];
      }
      const unexplained = matrix[row + i] - computeDotProduct(lower, row, lower, row, i);
      if (unexplained > COLLINEARITY_TOLERANCE * Math.abs(sumsOfSquares?.[i] ?? matrix[row + i])) {
        lower[row + i] = Math.sqrt(unexplained);
        this.kept.push(i);
      } else {
        this.dropped.push(i);
      }
    }
  }

  /** The log determinant of the kept rows and columns. */
  computeLogDeterminant(): number {
    return this.kept.reduce((total, i) => total + 2 * Math.log(this.lower[i * this.size + i]), 0);
  }

  solve(rightSide: ArrayLike<number>): Float64Array {
    const { size, lower, kept } = this;
    const x = new Float64Array(size);
    for (const i of kept)
      x[i] = (rightSide[i] - computeDotProduct(lower, i * size, x, 0, i)) / lower[i * size + i];
    for (const i of kept.toReversed()) {
      const solved = (x[i] /= lower[i * size + i]);
      for (let j = 0; j < i; j++) x[j] -= solved * lower[i * size + j];
    }
    return x;
  }

  /** The transpose of L⁻¹, which is upper triangular. */
  computeInverseFactor(): Float64Array {
    const { size, lower, kept } = this;
    const columns = new Float64Array(size * size);
    for (const j of kept) {
      for (const i of kept) {
        if (i < j) continue;
        const partialSum = computeDotProduct(lower, i * size + j, columns, j * size + j, i - j);
        columns[j * size + i] = ((i === j ? 1 : 0) - partialSum) / lower[i * size + i];
      }
    }
    return columns;
  }

  computeInverse(): Float64Array {
    const { size } = this;
    const columns = this.computeInverseFactor();
    const inverse = new Float64Array(size * size);
    for (let i = 0; i < size; i++) {
      for (let j = 0; j <= i; j++) {
        inverse[i * size + j] = inverse[j * size + i] = computeDotProduct(
          columns,
          i * size + i,
          columns,
          j * size + i,
          size - i,
        );
      }
    }
    return inverse;
  }
}

/** The inner product of `length` entries of `a` and of `b`, from the given offsets. */
export function computeDotProduct(
  a: Float64Array,
  aStart: number,
  b: Float64Array,
  bStart: number,
  length: number,
): number {
  let total = 0;
  for (let i = 0; i < length; i++) total += a[aStart + i] * b[bStart + i];
  return total;
}

/** A row-major matrix times a vector. */
export function multiplyVector(matrix: Float64Array, vector: Float64Array): Float64Array {
  const width = vector.length;
  const product = new Float64Array(matrix.length / width);
  for (let row = 0; row < product.length; row++)
    product[row] = computeDotProduct(matrix, row * width, vector, 0, width);
  return product;
}
