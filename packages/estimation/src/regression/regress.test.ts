import * as fc from "fast-check";
import { inverse, Matrix } from "ml-matrix";
import { expect, it } from "vitest";
import { concatColumns, groupItems, buildIndicators } from "../testing/naive.ts";
import { Random } from "../statistics/index.ts";
import { fitRegression } from "./regress.ts";

const ROWS = 240;
const designs = fc.record({
  seed: fc.nat(1e6),
  numbers: fc.nat(3),
  // Some of these have too many combinations to be joined.
  levels: fc.array(fc.constantFrom(2, 3, 9), { minLength: 1, maxLength: 4 }),
  groups: fc.integer({ min: 1, max: 8 }),
  clustered: fc.boolean(),
});

it("equals weighted least squares on dense indicators, with its robust covariance", async () => {
  await fc.assert(
    fc.property(designs, ({ seed, numbers, levels, groups, clustered }) => {
      const random = new Random(seed);
      const drawCodes = (count: number) => Array.from({ length: ROWS }, () => random.drawInteger(count));
      const drawNormals = () => Array.from({ length: ROWS }, () => random.drawNormal());
      const [values, categories] = [Array.from({ length: numbers }, drawNormals), levels.map(drawCodes)];
      const [y, group, cluster, weights] = [
        drawNormals(),
        drawCodes(groups),
        drawCodes(40),
        drawCodes(4).map((n) => (n + 1) / 4),
      ];
      const actual = fitRegression({
        outcome: Float64Array.from(y),
        terms: [
          ...values.map((each, i) => ({ name: `x${i}`, values: Float64Array.from(each) })),
          ...categories.map((codes, i) => ({
            name: `c${i}`,
            codes: Int32Array.from(codes),
            levels: [..."abcdefghi".slice(0, levels[i])],
          })),
        ],
        weights: Float64Array.from(weights),
        groups: Int32Array.from(group),
        clusters: clustered ? Int32Array.from(cluster) : undefined,
      });

      const columns = [...categories, group].map((codes) => buildIndicators(codes, String));
      const x = new Matrix(
        concatColumns(
          y.map((_, row) => values.map((each) => each[row])),
          ...columns,
          y.map(() => [1]),
        ),
      );
      const weighted = x.clone().mulColumnVector(weights);
      const bread = inverse(weighted.transpose().mmul(x));
      const slopes = bread.mmul(weighted.transpose()).mmul(Matrix.columnVector(y));
      const residuals = Matrix.columnVector(y).sub(x.mmul(slopes));
      const equations = weighted.mulColumnVector(residuals);
      const summed = new Matrix(
        groupItems([...y.keys()], (row) => (clustered ? cluster[row] : row)).map((own) =>
          equations.subMatrixRow(own).sum("column"),
        ),
      );
      const size = x.columns - groups;
      const covariance = bread
        .mmul(summed.transpose().mmul(summed))
        .mmul(bread)
        .subMatrix(0, size - 1, 0, size - 1);
      const toCloseMatchers = (matrix: Matrix, length?: number) =>
        matrix
          .to1DArray()
          .slice(0, length)
          .map((value) => expect.closeTo(value, 9));
      expect([...actual.coefficients]).toEqual(toCloseMatchers(slopes, size));
      expect([...actual.residuals]).toEqual(toCloseMatchers(residuals));
      expect([...actual.covariance]).toEqual(toCloseMatchers(covariance));
    }),
    { seed: 1, numRuns: 30 },
  );
});
