import type { UnitKind } from "../../../panel/index.ts";
import type { GrowthSample } from "../../../sample/index.ts";
import { findRatingVariances, type RatingVariances } from "../../annual/multi-year.ts";
import type { FittedRun } from "../../common/model-fit.ts";
import type { ScoreBlock } from "../../common/score-block.ts";
import type { ExplainedSample } from "../source.ts";
import { type PackedEffects, packEffects } from "./effects.ts";
import { type PackedPredictions, packPredictions } from "./predictions.ts";
import { encodeDeltas, encodePriorRows, type PriorOffsets } from "./row-codes.ts";

export interface PackedSample extends Omit<ExplainedSample, "panel" | "scale" | "priors"> {
  readonly priorOffsets: readonly PriorOffsets[];
}

export interface PackedBlock extends Pick<ScoreBlock, "weight" | "growth" | "percentiles"> {
  /** Index into `RunSnapshot.samples`. */
  readonly sample: number;
  readonly rowDeltas: Int32Array;
  /** Of each roster row less its score row. */
  readonly linkDeltas?: Int32Array;
  readonly predictions: PackedPredictions;
}

/**
 * What a fit adds to its panel for explanations, as structured-cloneable data that compresses well.
 * It holds values of single students, so it must be stored as their rows are.
 */
export interface RunSnapshot {
  readonly unitKind: UnitKind;
  readonly windowYears: number | null;
  readonly ratingVariances: RatingVariances | null;
  readonly byGrade: boolean;
  /** `Coverage.getYear` by score row, with 0 for null. Absent if the model has no such function. */
  readonly coverageYears?: Int16Array;
  readonly samples: readonly PackedSample[];
  readonly blocks: readonly PackedBlock[];
  readonly effects: PackedEffects;
}

function packSample({
  subject,
  subjectCode,
  covariates,
  tracker,
  priors,
  expected,
}: GrowthSample): PackedSample {
  return {
    subject,
    subjectCode,
    covariates,
    tracker: { rowStatuses: tracker.rowStatuses, linkStatuses: tracker.linkStatuses },
    priorOffsets: priors.map(({ rows }) => encodePriorRows(rows)),
    expected: expected && { predictorsByTest: expected.predictorsByTest },
  };
}

function listCoverageYears(rowCount: number, getYear: (row: number) => number | null): Int16Array {
  const years = new Int16Array(rowCount);
  for (let row = 0; row < rowCount; row++) years[row] = getYear(row) ?? 0;
  return years;
}

/** Reduces `fitted` to what `restoreSnapshot` needs, with the panel, to explain its estimates without a refit. */
export function createSnapshot({ run, panel, fit }: FittedRun): RunSnapshot {
  const { unitKind, summary } = run.result;
  const { samples, coverage } = fit;
  const blockIndexes = new Map<ScoreBlock, number>();
  const effects = packEffects(fit.effects, (block) => blockIndexes.getOrInsert(block, blockIndexes.size));
  // Blocks that share their rows share one array, which a structured clone keeps.
  const deltasByRows = new Map<Int32Array, Int32Array>();
  const packBlock = (block: ScoreBlock): PackedBlock => ({
    sample: samples.findIndex(({ subjectCode }) => subjectCode === block.sample.subjectCode),
    rowDeltas: deltasByRows.getOrInsertComputed(block.row, encodeDeltas),
    linkDeltas: block.link && encodeDeltas(block.link.map((link, i) => link - block.row[i])),
    predictions: packPredictions(block),
    weight: block.weight,
    growth: block.growth,
    percentiles: block.percentiles,
  });
  return {
    unitKind,
    windowYears: summary.windowYears,
    ratingVariances: findRatingVariances(summary.variances),
    byGrade: coverage.byGrade,
    coverageYears: coverage.getYear && listCoverageYears(panel.scores.length, coverage.getYear),
    samples: samples.map(packSample),
    blocks: Array.from(blockIndexes.keys(), packBlock),
    effects,
  };
}
