import * as fc from "fast-check";
import { inverse, Matrix } from "ml-matrix";
import { expect, it } from "vitest";
import { Random } from "../statistics/random.ts";
import { Cholesky } from "./cholesky.ts";
import { minimiseOverSemidefinite, SymmetricBlocks } from "./semidefinite.ts";
import { toRowMajor, computeEigendecomposition, toSquareMatrix } from "./small-matrix.ts";
import { Workspace } from "./workspace.ts";

function drawNormalMatrix(random: Random, rows: number, columns: number) {
  return Matrix.rand(rows, columns, { random: () => random.drawNormal() });
}

it("multiplies as ml-matrix does, at every edge of the kernel's tiles and blocks", async () => {
  const size = fc.constantFrom(1, 3, 4, 5, 18, 129, 259);
  await fc.assert(
    fc.property(size, size, size, fc.boolean(), (rows, columns, depth, transposes) => {
      const random = new Random(rows);
      const [a, b, c] = [
        drawNormalMatrix(random, rows, depth),
        drawNormalMatrix(random, depth, columns),
        drawNormalMatrix(random, rows, columns),
      ];
      const workspace = new Workspace(a.size + b.size + c.size);
      const [left, right, target] = [transposes ? a.transpose() : a, b, c].map((matrix) => {
        const block = workspace.allocate(matrix.rows, matrix.columns);
        workspace.getView(block).set(matrix.to1DArray());
        return block;
      });
      workspace.multiplyAdd(target, -2, transposes ? left.transpose() : left, right);
      const actual = Matrix.from1DArray(rows, columns, workspace.getView(target));
      expect(actual.sub(c).add(a.mmul(b).mul(2)).norm()).toBeLessThan(1e-9);
    }),
    { seed: 1, numRuns: 40 },
  );
});

it("works past 2 GB, where addresses no longer fit a signed integer", () => {
  const workspace = new Workspace(4.9e8);
  workspace.allocate(1, 4.8e8);
  const [a, product] = [workspace.allocate(4, 4), workspace.allocate(4, 4)];
  workspace.getView(a).fill(3);
  workspace.multiplyAdd(product, 1, a, a);
  workspace.combine(16, 1, a.start, 2, product.start);
  expect([...workspace.getView(product)]).toEqual(Array(16).fill(75));
});

it("drops the columns that earlier ones explain, and inverts the rest", () => {
  const x = drawNormalMatrix(new Random(1), 30, 5);
  x.setColumn(2, Matrix.sub(x.getColumnVector(0), x.getColumnVector(1))).setColumn(3, Array(30).fill(0));
  const products = x.transpose().mmul(x);
  const cholesky = new Cholesky(toRowMajor(products), 5);
  const kept = [0, 1, 4];
  expect([cholesky.kept, cholesky.dropped]).toEqual([kept, [2, 3]]);
  const actual = toSquareMatrix(cholesky.computeInverse()).selection(kept, kept);
  expect(actual.sub(inverse(products.selection(kept, kept))).norm()).toBeLessThan(1e-12);
});

it("minimises a quadratic over semidefinite blocks, by the conditions of Karush, Kuhn and Tucker", async () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.property(fc.nat(), sizes, fc.constantFrom(1, 1e-2, 1e-4), (seed, sizes, minCurvature) => {
      const random = new Random(seed);
      const blocks = new SymmetricBlocks(sizes);
      const root = drawNormalMatrix(random, blocks.length, Math.ceil(blocks.length / 2));
      const curvature = root.mmul(root.transpose()).add(Matrix.eye(blocks.length).mul(minCurvature));
      const origin = blocks.project(drawNormalMatrix(random, blocks.length, 1));
      const gradient = drawNormalMatrix(random, blocks.length, 1);
      const x = minimiseOverSemidefinite({ origin, gradient, curvature }, blocks);
      const slope = curvature.mmul(Matrix.sub(x, origin)).add(gradient);
      const getMinEigenvalue = (vector: Matrix) =>
        Math.min(...blocks.unflatten(vector).map((block) => computeEigendecomposition(block).values[0]));
      expect(getMinEigenvalue(x)).toBeGreaterThan(-1e-9);
      expect(getMinEigenvalue(slope)).toBeGreaterThan(-1e-5);
      expect(Math.abs(slope.dot(x))).toBeLessThan(1e-6 * (1 + x.norm()));
    }),
    { seed: 1, numRuns: 60 },
  );
});
