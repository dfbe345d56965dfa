import { MISSING, NO_GRADE, UNIT_KIND_DEFINITIONS, type Column, type Frame } from "../../panel/index.ts";
import { gatherOptional } from "../../expected-scores/index.ts";
import { gather, gatherCodes, gatherColumn, requireAttribute } from "../../sample/index.ts";
import { sumBy } from "../../statistics/index.ts";
import { getRunTestErrorSettings, TestErrors } from "../../test-error/index.ts";
import type { FittedRun } from "../common/model-fit.ts";
import type { ScoreBlock } from "../common/score-block.ts";

type Columns = Map<string, Column>;

/**
 * Builds the analysis sample: a row for each link between a score and a unit that the model was fitted to.
 * docs/models.md lists the columns. Ids and categories are factors, and an empty number is NaN.
 *
 * @param fitted From `fitModel`.
 * @example
 * const { panel } = simulateDistrict({ schools: 6, years: 3 });
 * const { length, columns } = buildAnalysisSample(fitModel("teacher-year", panel));
 * console.log(length, [...columns.keys()]);
 */
export function buildAnalysisSample(fitted: FittedRun): Frame {
  const frames = fitted.fit.blocks.map((block) => buildBlockFrame(fitted, block));
  if (frames.length === 1) return frames[0];
  const length = sumBy(frames, (frame) => frame.length);
  const columns: Columns = new Map();
  let offset = 0;
  for (const frame of frames) {
    for (const [name, column] of frame.columns) {
      const stacked = columns.getOrInsertComputed(name, () => createEmptyColumn(column, length));
      getCells(stacked).set(getCells(column), offset);
    }
    offset += frame.length;
  }
  return { length, columns };
}

function buildBlockFrame(fitted: FittedRun, block: ScoreBlock): Frame {
  const { panel, run } = fitted;
  const { scores, ids } = panel;
  const { covariates, expected } = block.sample;
  const indexes = Int32Array.from(block.row.keys()).filter((i) => !Number.isNaN(block.predicted[i]));
  const rows = gatherCodes(block.row, indexes);
  const [outcome, predicted] = [gather(block.outcome, indexes), gather(block.predicted, indexes)];
  const unitIds = UNIT_KIND_DEFINITIONS[run.result.unitKind].getIds(panel);
  const grades = Float64Array.from(gatherCodes(scores.grade, rows));
  const columns: Columns = new Map([
    ["student_id", toFactor(gatherCodes(scores.student, rows), ids.students)],
    ["unit_id", toFactor(gatherCodes(block.unit, indexes), unitIds)],
    ["school_id", toFactor(gatherCodes(scores.school, rows), ids.schools)],
    ["subject", toFactor(gatherCodes(scores.subject, rows), ids.subjects)],
    ["year", toNumeric(Float64Array.from(gatherCodes(scores.year, rows)))],
    ["grade", toNumeric(grades.map((grade) => (grade === NO_GRADE ? NaN : grade)))],
    ["share", toNumeric(gather(block.share, indexes))],
    ["scale_score", toNumeric(gather(scores.score, rows))],
    ["score", toNumeric(outcome)],
    ["predicted", toNumeric(predicted)],
    ["residual", toNumeric(outcome.map((score, i) => score - predicted[i]))],
    ...buildPriorColumns(fitted, block, rows),
  ]);
  if (expected) columns.set("expected", toNumeric(gather(expected.values, rows)));
  for (const name of covariates) {
    const column = gatherColumn(requireAttribute(scores, name, "score"), rows);
    columns.set(columns.has(name) ? `${name}_covariate` : name, column);
  }
  return { length: rows.length, columns };
}

/** Each prior score that any of `rows` has, with its error variance if the run corrects for it. */
function buildPriorColumns({ run }: FittedRun, { sample }: ScoreBlock, rows: Int32Array): Columns {
  const testErrors = new TestErrors(
    sample,
    getRunTestErrorSettings(run.settings, "correctTestError" in run.settings),
  );
  const columns: Columns = new Map();
  for (const prior of sample.priors) {
    const priorRows = gatherCodes(prior.rows, rows);
    if (priorRows.every((row) => row === MISSING)) continue;
    const name = prior.name.replaceAll(" ", "_");
    columns.set(name, toNumeric(gatherOptional(sample.scale.z, priorRows)));
    const variances = testErrors
      .getVariances(priorRows)
      ?.map((value, i) => (priorRows[i] === MISSING ? NaN : value));
    if (variances) columns.set(`${name}_error_variance`, toNumeric(variances));
  }
  return columns;
}

function toFactor(codes: Int32Array, labels: readonly string[]): Column {
  return { kind: "factor", codes, labels };
}

function toNumeric(values: Float64Array): Column {
  return { kind: "numeric", values };
}

function getCells(column: Column): Int32Array | Float64Array {
  return column.kind === "factor" ? column.codes : column.values;
}

function createEmptyColumn(like: Column, length: number): Column {
  return like.kind === "factor"
    ? toFactor(new Int32Array(length).fill(MISSING), like.labels)
    : toNumeric(new Float64Array(length).fill(NaN));
}
