import type { ScoreTable } from "../../panel/index.ts";
import { chooseKnots } from "../../quantile/index.ts";
import { countCodes, gather, type Scale } from "../../sample/index.ts";
import { computeLevels } from "../common/score-levels.ts";

/**
 * The scale for rounding to `decimals`, as the definition does. That would be too coarse for a test whose standard
 * deviation is under 0.1, so it is rounded in the units that put `testSd` between 10 and 100.
 */
export function getRoundingScale(decimals: number, testSd: number): number {
  // Parsing gives the nearest double on every version of Node, which a power does not.
  return Number(`1e${decimals + (testSd < 0.1 ? 1 - Math.floor(Math.log10(testSd)) : 0)}`);
}

/** Identifies a row's subject and grade. */
function getSubjectGradeKey({ subject, grade }: ScoreTable, row: number): number {
  return (subject[row] << 8) | (grade[row] & 255);
}

/** Returns a cached lookup of the knots for a row's subject and grade, from all years' scores on it. */
export function createKnotLookup(scores: ScoreTable, scale: Scale): (row: number) => Float64Array {
  const { z } = scale;
  const knotsByKey = new Map<number, Float64Array>();
  const rows = new Int32Array(scores.length);
  const computeKnots = (exampleRow: number): Float64Array => {
    const { subject, grade } = scores;
    let count = 0;
    for (let row = 0; row < z.length; row++)
      if (grade[row] === grade[exampleRow] && subject[row] === subject[exampleRow] && !Number.isNaN(z[row]))
        rows[count++] = row;
    const { codes, values } = computeLevels(gather(scores.score, rows.subarray(0, count)));
    return chooseKnots(
      values,
      countCodes(codes, values.length),
      getRoundingScale(3, scale.getTestSd(exampleRow)),
    );
  };
  return (row) => knotsByKey.getOrInsertComputed(getSubjectGradeKey(scores, row), () => computeKnots(row));
}
