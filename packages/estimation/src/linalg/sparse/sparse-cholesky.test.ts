import * as fc from "fast-check";
import { CholeskyDecomposition, Matrix } from "ml-matrix";
import { expect, it } from "vitest";
import { Random } from "../../statistics/random.ts";
import { MemoryLimit } from "../memory.ts";
import { SparseCholesky } from "./sparse-cholesky.ts";
import { FactorStructure } from "./structure.ts";

const limit = new MemoryLimit("a test matrix");
const RIGHT_SIDE_COUNT = 3;

interface Shape {
  seed: number;
  leaves: number;
  others: number;
  links: number;
  /** How far apart a leaf's neighbours may be. A short reach gives many small panels, and a long one a dense block. */
  bandwidth: number;
  maxBlockSize: number;
}

/** I plus, for each leaf, vv′ with v on the leaf's and its neighbours' columns. */
function createRandomMatrix({ seed, leaves, others, links, bandwidth, maxBlockSize }: Shape) {
  const random = new Random(seed);
  const sizes = Int32Array.from({ length: leaves + others }, () => 1 + random.drawInteger(maxBlockSize));
  const neighbours = Array.from({ length: leaves }, () => {
    const centre = random.drawInteger(others);
    const drawn = Array.from(
      { length: random.drawInteger(links + 1) },
      () => (centre + random.drawInteger(bandwidth)) % others,
    );
    return [...new Set(drawn)].map((other) => leaves + other);
  });
  let total = 0;
  const starts = Int32Array.from([0, ...neighbours.map(({ length }) => (total += length))]);
  const structure = new FactorStructure(
    { sizes, leafNeighbours: { starts, items: Int32Array.from(neighbours.flat()) } },
    limit,
  );
  const matrix = Matrix.eye(structure.columns);
  neighbours.forEach((own, leaf) => {
    const entries = [leaf, ...own].flatMap((node) =>
      Array.from({ length: sizes[node] }, (_, i) => [structure.columnOfNode[node] + i, random.drawNormal()]),
    );
    for (const [i, a] of entries) for (const [j, b] of entries) matrix.set(i, j, matrix.get(i, j) + a * b);
  });
  const pattern = matrix
    .to2DArray()
    .flatMap((row, i) => row.flatMap((entry, j) => (entry && j >= i ? [[i, j]] : [])));
  const cholesky = new SparseCholesky(structure, RIGHT_SIDE_COUNT, limit);
  for (const [i, j] of pattern) cholesky.entries[structure.getEntryIndex(i, j)] = matrix.get(i, j);
  return { structure, matrix, pattern, cholesky, random };
}

function expectMatchesDense(shape: Shape) {
  const { structure, matrix, pattern, cholesky, random } = createRandomMatrix(shape);
  const dense = new CholeskyDecomposition(matrix);
  expect(cholesky.factor()).toBe(true);
  const logDeterminant = dense.lowerTriangularMatrix
    .diag()
    .reduce(
      (computeError, pivot, column) => computeError + 2 * Math.log(pivot) - cholesky.getLogPivot(column),
      0,
    );
  expect(logDeterminant).toBeCloseTo(0, 8);

  const sides = Matrix.rand(matrix.rows, RIGHT_SIDE_COUNT, { random: () => random.drawNormal() });
  const solution = dense.solve(sides);
  const computeError = (actual: Float64Array, expected: Matrix) =>
    Matrix.from1DArray(expected.rows, RIGHT_SIDE_COUNT, actual).sub(expected).norm();
  cholesky.getRightSides(RIGHT_SIDE_COUNT).set(sides.to1DArray());
  expect(
    computeError(cholesky.solveForward(RIGHT_SIDE_COUNT), sides.transpose().mmul(solution)),
  ).toBeLessThan(1e-8);
  cholesky.solveBackward(RIGHT_SIDE_COUNT);
  expect(computeError(cholesky.getRightSides(RIGHT_SIDE_COUNT), solution)).toBeLessThan(1e-8);

  cholesky.invert();
  const inverse = dense.solve(Matrix.eye(matrix.rows));
  const mismatches = pattern.filter(
    ([i, j]) => !(Math.abs(cholesky.entries[structure.getEntryIndex(i, j)] - inverse.get(i, j)) < 1e-9),
  );
  expect(mismatches).toEqual([]);
  return structure;
}

it("factors, solves and inverts as the dense algorithm does", async () => {
  const shapes = fc.record({
    seed: fc.nat(),
    leaves: fc.integer({ min: 1, max: 50 }),
    others: fc.integer({ min: 1, max: 50 }),
    links: fc.nat(8),
    bandwidth: fc.constantFrom(3, 10, 50),
    maxBlockSize: fc.constantFrom(1, 2, 5),
  });
  await fc.assert(
    fc.property(shapes, (shape) => void expectMatchesDense(shape)),
    { seed: 1, numRuns: 40 },
  );
});

it("does so with a panel wider than the kernel's blocks", () => {
  const { widths } = expectMatchesDense({
    seed: 1,
    leaves: 60,
    others: 330,
    links: 90,
    bandwidth: 330,
    maxBlockSize: 1,
  });
  expect(Math.max(...widths)).toBeGreaterThan(256);
});

it("does so with dense panels that update later ones", () => {
  const { widths, heights } = expectMatchesDense({
    seed: 1,
    leaves: 150,
    others: 200,
    links: 14,
    bandwidth: 16,
    maxBlockSize: 1,
  });
  expect(widths.filter((width, panel) => width > 1 && heights[panel] > width).length).toBeGreaterThan(3);
});

it.each([1, 5])("finds an indefinite matrix with blocks of up to %d", (maxBlockSize) => {
  const { structure, cholesky } = createRandomMatrix({
    seed: 1,
    leaves: 9,
    others: 3,
    links: 2,
    bandwidth: 3,
    maxBlockSize,
  });
  cholesky.entries[structure.getEntryIndex(structure.columns - 1, structure.columns - 1)] = -1;
  expect(cholesky.factor()).toBe(false);
});
