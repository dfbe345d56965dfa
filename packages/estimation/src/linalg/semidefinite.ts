import { Matrix } from "ml-matrix";
import { Cholesky } from "./cholesky.ts";
import { applyCongruence, mapEigenvalues, toRowMajor, computeEigendecomposition } from "./small-matrix.ts";

/** The barrier's weight falls by this factor whenever the point is near the central path, down to `MIN_WEIGHT`. */
const WEIGHT_FACTOR = 0.05;
const MIN_WEIGHT = 1e-11;
const MAX_STEPS = 200;
const FRACTION_TO_BOUNDARY = 0.97;

/** The entries of a lower triangle, each with the weight that gives their vector the matrix's Frobenius norm. */
function listTriangleEntries(size: number): { a: number; b: number; weight: number }[] {
  return Array.from({ length: size }, (_, a) =>
    Array.from({ length: a + 1 }, (_, b) => ({ a, b, weight: a === b ? 1 : Math.SQRT2 })),
  ).flat();
}

/** Symmetric matrices of fixed sizes as one column vector, in an orthonormal basis. */
export class SymmetricBlocks {
  readonly length: number;
  private readonly sizes: readonly number[];
  private readonly triangles: ReturnType<typeof listTriangleEntries>[];

  constructor(sizes: readonly number[]) {
    this.sizes = sizes;
    this.triangles = sizes.map(listTriangleEntries);
    this.length = this.triangles.flat().length;
  }

  flatten(blocks: readonly Matrix[]): Matrix {
    return Matrix.columnVector(
      this.triangles.flatMap((entries, t) => entries.map(({ a, b, weight }) => weight * blocks[t].get(a, b))),
    );
  }

  unflatten(vector: Matrix): Matrix[] {
    let at = 0;
    return this.triangles.map((entries, t) => {
      const block = new Matrix(this.sizes[t], this.sizes[t]);
      for (const { a, b, weight } of entries) {
        const entry = vector.get(at++, 0) / weight;
        block.set(a, b, entry).set(b, a, entry);
      }
      return block;
    });
  }

  /** The matrix that turns each block S into L·S·L′, with that block's L. */
  buildCongruenceMap(factors: readonly Matrix[]): Matrix {
    const map = new Matrix(this.length, this.length);
    let first = 0;
    this.triangles.forEach((entries, t) => {
      const l = factors[t];
      entries.forEach(({ a, b, weight }, i) =>
        entries.forEach(({ a: c, b: d, weight: other }, j) => {
          const product = l.get(a, c) * l.get(b, d) + l.get(a, d) * l.get(b, c);
          map.set(first + i, first + j, (weight * other * product) / 2);
        }),
      );
      first += entries.length;
    });
    return map;
  }

  /** The nearest positive semidefinite blocks. */
  project(vector: Matrix): Matrix {
    return this.flatten(
      this.unflatten(vector).map((block) => mapEigenvalues(block, (value) => Math.max(value, 0))),
    );
  }
}

/** g′(x − origin) + (x − origin)′H(x − origin)/2, with H positive definite. */
export interface Quadratic {
  readonly origin: Matrix;
  readonly gradient: Matrix;
  readonly curvature: Matrix;
}

function createSolver(matrix: Matrix): (rightSide: Matrix) => Matrix {
  const cholesky = new Cholesky(toRowMajor(matrix), matrix.rows, new Float64Array(matrix.rows));
  return (rightSide) => Matrix.columnVector(cholesky.solve(rightSide.to1DArray()));
}

function computeGradient({ origin, gradient, curvature }: Quadratic, x: Matrix): Matrix {
  return curvature.mmul(Matrix.sub(x, origin)).add(gradient);
}

/**
 * Follows the minima of the quadratic less weight × log |X| as the weight falls (a barrier method). Each block is kept
 * as X = LL′ and moves to L(I + Δ)L′, so the equations for Δ stay well conditioned however near the boundary it is.
 */
function followCentralPath(quadratic: Quadratic, blocks: SymmetricBlocks): Matrix {
  const starts = blocks.unflatten(quadratic.origin);
  let factors = starts.map((block) => mapEigenvalues(block, (value) => Math.sqrt(Math.max(value, 0) + 1)));
  const identity = blocks.flatten(starts.map(({ rows }) => Matrix.eye(rows)));
  let weight = Math.max(1, quadratic.gradient.norm());

  for (let steps = 0; ; steps++) {
    const scaling = blocks.buildCongruenceMap(factors);
    const x = scaling.mmul(identity);
    const slope = scaling.transpose().mmul(computeGradient(quadratic, x));
    const curvature = applyCongruence(scaling.transpose(), quadratic.curvature);
    const solve = createSolver(Matrix.eye(blocks.length).mul(weight).add(curvature));
    const computeRightSide = (): Matrix => Matrix.mul(identity, weight).sub(slope);
    const isCentral = solve(computeRightSide()).dot(computeRightSide()) < weight;
    if ((isCentral && weight < MIN_WEIGHT) || steps === MAX_STEPS) return x;
    if (isCentral) weight *= WEIGHT_FACTOR;

    const move = solve(computeRightSide());
    const decompositions = blocks.unflatten(move).map(computeEigendecomposition);
    const growths = decompositions.flatMap(({ values }) => values);
    const [linear, square] = [slope.dot(move), move.dot(curvature.mmul(move)) / 2];
    const computeObjectiveChange = (stepLength: number): number =>
      growths.reduce(
        (total, growth) => total - weight * Math.log1p(stepLength * growth),
        stepLength * (linear + stepLength * square),
      );
    let stepLength = 1 / Math.max(1, -Math.min(...growths) / FRACTION_TO_BOUNDARY);
    while (computeObjectiveChange(stepLength / 2) < computeObjectiveChange(stepLength) && stepLength > 1e-6)
      stepLength /= 2;
    factors = decompositions.map(({ values, vectors }, t) =>
      factors[t].mmul(vectors).mulRowVector(values.map((growth) => Math.sqrt(1 + stepLength * growth))),
    );
  }
}

/** The quadratic's minimum over positive semidefinite blocks. Eigenvalues on the boundary are zero, not just small. */
export function minimiseOverSemidefinite(quadratic: Quadratic, blocks: SymmetricBlocks): Matrix {
  const { origin, gradient, curvature } = quadratic;
  const unconstrained = Matrix.sub(origin, createSolver(curvature)(gradient));
  if (blocks.unflatten(unconstrained).every((block) => computeEigendecomposition(block).values[0] >= 0))
    return unconstrained;
  const interiorPoint = followCentralPath(quadratic, blocks);
  // A gradient step this short cannot overshoot, and its projection lands on the boundary.
  return blocks.project(
    Matrix.sub(interiorPoint, computeGradient(quadratic, interiorPoint).div(curvature.norm())),
  );
}
