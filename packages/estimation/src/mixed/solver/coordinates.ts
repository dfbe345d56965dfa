import { Matrix } from "ml-matrix";
import { SymmetricBlocks } from "../../linalg/semidefinite.ts";
import { applyCongruence, mapEigenvalues } from "../../linalg/small-matrix.ts";
import type { Score } from "./derivatives.ts";

/** Keeps a matrix that rounding has left singular invertible. */
const MIN_EIGENVALUE_RATIO = 1e-12;

/**
 * Coordinates for one term's Σ in which the expected information is near the identity, so that a unit is about a
 * standard error whether the term has ten levels or a million. They map positive semidefinite matrices to the same.
 */
export class Coordinates {
  /** The matrices E for the average information along each coordinate. */
  readonly directions: readonly Matrix[];
  /** The length of a move that doubles the variance of the levels' means. */
  readonly unit: number;
  private readonly scale: Matrix;
  private readonly unscale: Matrix;

  constructor({ observed, expected }: Score, levels: number) {
    const minEigenvalue = MIN_EIGENVALUE_RATIO * Math.abs(expected.trace());
    const unit = (this.unit = Math.sqrt(levels));
    this.scale = mapEigenvalues(expected, (value) => Math.sqrt(unit / Math.max(value, minEigenvalue)));
    this.unscale = mapEigenvalues(expected, (value) => Math.sqrt(Math.max(value, minEigenvalue) / unit));
    // Stretching the modes to their expected spread makes this a scoring step, which is good even from far away.
    const spread = applyCongruence(this.scale, observed);
    const stretch = mapEigenvalues(spread, (value) =>
      Math.sqrt(unit / Math.max(value, MIN_EIGENVALUE_RATIO * unit)),
    );
    const entries = new SymmetricBlocks([expected.rows]);
    this.directions = Array.from({ length: entries.length }, (_, i) => {
      const [element] = entries.unflatten(new Matrix(entries.length, 1).set(i, 0, 1));
      return this.scale.mmul(element).mmul(stretch).mmul(this.scale);
    });
  }

  transformCovariance(covariance: Matrix): Matrix {
    return applyCongruence(this.unscale, covariance);
  }

  transformGradient({ observed, expected }: Score): Matrix {
    return applyCongruence(this.scale, Matrix.sub(expected, observed));
  }

  toCovariance(coordinates: Matrix): Matrix {
    return applyCongruence(this.scale, coordinates);
  }
}
