// Lossy only below `REMAINDER_STEP`: a predicted score is stored as its remainder from a linear function of the
// student's columns. Where a model's predictions are linear, the remainders repeat and compress to almost nothing.
import { MISSING } from "../../../panel/index.ts";
import { fitRegression } from "../../../regression/index.ts";
import { computeDenseCodes, requireAttribute } from "../../../sample/index.ts";
import type { ScoreBlock } from "../../common/score-block.ts";
import type { ExplainedSample } from "../source.ts";

/** About 1.5e-11 standard deviations. Rounding to it makes remainders equal that differ by floating-point error. */
const REMAINDER_STEP = 2 ** -36;
/** The rows of each test from which its slopes are recovered. */
const SAMPLE_ROW_COUNT = 600;
/** A prior score, its square and its cube. */
const SLOPES_PER_PRIOR = 3;

export interface PackedPredictions {
  /** By `Scale.getTestIndex`. Null where the test's predictions are not linear. */
  readonly slopes: readonly (Float64Array | null)[];
  /** In the block's order. */
  readonly remainders: Float64Array;
}

/** Evaluates linear functions of a score row's prior scores and covariates. */
class LinearPredictor {
  readonly slopeCount: number;
  private readonly z: Float64Array;
  private readonly priorRows: readonly Int32Array[];
  /** `offset` indexes the slope of an empty cell, which those of the levels, or of the value, follow. */
  private readonly factors: { codes: Int32Array; offset: number }[] = [];
  private readonly numerics: { values: Float64Array; offset: number }[] = [];

  constructor({ panel, scale, priors, covariates }: ExplainedSample) {
    this.z = scale.z;
    this.priorRows = priors.map(({ rows }) => rows);
    let offset = SLOPES_PER_PRIOR * priors.length;
    for (const name of covariates) {
      const column = requireAttribute(panel.scores, name, "score");
      if (column.kind === "factor") this.factors.push({ codes: column.codes, offset });
      else this.numerics.push({ values: column.values, offset });
      offset += 1 + (column.kind === "factor" ? column.labels.length : 1);
    }
    this.slopeCount = offset;
  }

  evaluate(slopes: Float64Array | null, row: number): number {
    if (slopes === null) return 0;
    const { z, priorRows, factors, numerics } = this;
    let total = 0;
    for (let i = 0, offset = 0; i < priorRows.length; i++, offset += SLOPES_PER_PRIOR) {
      const prior = priorRows[i][row] === MISSING ? 0 : z[priorRows[i][row]];
      total += prior * (slopes[offset] + prior * (slopes[offset + 1] + prior * slopes[offset + 2]));
    }
    for (let i = 0; i < factors.length; i++)
      total += slopes[factors[i].offset + factors[i].codes[row] - MISSING];
    for (let i = 0; i < numerics.length; i++) {
      const { values, offset } = numerics[i];
      total += Number.isNaN(values[row]) ? slopes[offset] : slopes[offset + 1] * values[row];
    }
    return total;
  }
}

/** For each test, the block indexes of its first fitted scores, and the group of each. */
function sampleTests({
  sample: { scale },
  row,
  starts,
  predicted,
}: ScoreBlock): Record<"indexes" | "groups", number[]>[] {
  const tests = Array.from({ length: scale.tests }, () => ({
    indexes: new Array<number>(),
    groups: new Array<number>(),
  }));
  for (let group = 0; group + 1 < starts.length; group++)
    for (let i = starts[group]; i < starts[group + 1] && !Number.isNaN(predicted[i]); i++) {
      const { indexes, groups } = tests[scale.getTestIndex(row[i])];
      if (indexes.length >= SAMPLE_ROW_COUNT) break;
      indexes.push(i);
      groups.push(group);
    }
  return tests;
}

/** The slopes that give the predictions at `indexes` up to a constant in each group, or null if none do. */
function recoverSlopes(
  predictor: LinearPredictor,
  { row, predicted }: ScoreBlock,
  { indexes, groups }: Record<"indexes" | "groups", number[]>,
): Float64Array | null {
  if (indexes.length < 2 * predictor.slopeCount) return null;
  const terms = Array.from({ length: predictor.slopeCount }, (_, column) => {
    const unitSlopes = new Float64Array(predictor.slopeCount).fill(1, column, column + 1);
    const values = new Float64Array(indexes.map((i) => predictor.evaluate(unitSlopes, row[i])));
    return { name: String(column), values };
  });
  const { names, coefficients, residuals, identified } = fitRegression({
    outcome: new Float64Array(indexes.map((i) => predicted[i])),
    terms,
    groups: computeDenseCodes([new Int32Array(groups)]).codes,
  });
  if (!identified || !residuals.every((residual) => Math.abs(residual) < 1e-9)) return null;
  const slopes = new Float64Array(predictor.slopeCount);
  names.forEach((name, i) => (slopes[Number(name)] = coefficients[i]));
  return slopes;
}

export function packPredictions(block: ScoreBlock): PackedPredictions {
  const { sample, predicted } = block;
  const { scale } = sample;
  const { rows, targets } = block.scatterIndex;
  const predictor = new LinearPredictor(sample);
  const slopes = sampleTests(block).map((test) => recoverSlopes(predictor, block, test));
  const remainders = new Float64Array(predicted.length);
  for (let i = 0; i < rows.length; i++)
    remainders[targets[i]] = predictor.evaluate(slopes[scale.getTestIndex(rows[i])], rows[i]);
  for (let i = 0; i < remainders.length; i++)
    remainders[i] = Math.round((predicted[i] - remainders[i]) / REMAINDER_STEP) * REMAINDER_STEP;
  return { slopes, remainders };
}

/** The predictions of the score `rows`, which stand in their block from the index `start`. */
export function unpackPredictions(
  { slopes, remainders }: PackedPredictions,
  sample: ExplainedSample,
  rows: Int32Array,
  start: number,
): Float64Array {
  const predictor = new LinearPredictor(sample);
  return Float64Array.from(
    rows,
    (row, i) => remainders[start + i] + predictor.evaluate(slopes[sample.scale.getTestIndex(row)], row),
  );
}
