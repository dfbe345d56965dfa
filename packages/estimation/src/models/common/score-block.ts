import { MISSING, toNullableGrade } from "../../panel/index.ts";
import type { NumericTerm } from "../../regression/index.ts";
import {
  composeIndexes,
  gather,
  gatherCodes,
  buildPriorTerms,
  gatherShares,
  type GroupedLinks,
  type GrowthSample,
  type ScatterIndex,
} from "../../sample/index.ts";

/** The scores of one subject that a model is fitted to, in the order of their groups. */
export interface ScoreBlock extends GroupedLinks {
  readonly sample: GrowthSample;
  readonly share: Float64Array;
  /** Each score's weight in its group's growth, where that is not its share. */
  readonly weight?: Float64Array;
  readonly school: Int32Array;
  /** Standardised, as are `prior` (in the same subject, or else the expected score) and `predicted`. */
  readonly outcome: Float64Array;
  readonly prior: Float64Array;
  /** The score expected with an average teacher or school. The model writes it; rows that were not fitted stay NaN. */
  readonly predicted: Float64Array;
  /** Each score's growth, where that is not `outcome` less `predicted`. */
  readonly growth?: Float64Array;
  /** Each score's growth percentile, in a model that computes them. */
  readonly percentiles?: Uint8Array;
}

/** A class, a unit's grade in a year, or a school's cohort. Every estimate is a weighted sum over such groups. */
export interface ScoreGroup {
  readonly block: ScoreBlock;
  readonly start: number;
  readonly end: number;
  readonly unit: number;
  readonly year: number;
  /** Null where the group mixes grades, or its test has none. */
  readonly grade: number | null;
  readonly students: number;
  readonly schools: readonly number[];
  /** Means over the group's scores: of the test's standard deviation in points, and of the prior score. */
  readonly testSd: number;
  readonly prior: number;
}

export function buildScoreBlock(sample: GrowthSample, links: GroupedLinks): ScoreBlock {
  const { panel, scale } = sample;
  const { scatterIndex } = links;
  return {
    ...links,
    sample,
    share: gatherShares(panel, links),
    school: gatherCodes(panel.scores.school, scatterIndex),
    outcome: gather(scale.z, scatterIndex),
    prior: gatherPriorScores(sample, scatterIndex),
    predicted: new Float64Array(links.row.length).fill(NaN),
  };
}

function gatherPriorScores({ scale, priors, expected }: GrowthSample, index: ScatterIndex): Float64Array {
  if (!expected) return gather(scale.z, composeIndexes(priors[0].rows, index));
  const { rows, targets } = index;
  const priorRows = priors[0].rows;
  const values = gather(expected.values, index);
  for (let i = 0; i < rows.length; i++)
    if (priorRows[rows[i]] !== MISSING) values[targets[i]] = scale.z[priorRows[rows[i]]];
  return values;
}

/** Every prior score that the sample requires, the outcome subject's first. */
export function buildBlockPriorTerms({ sample, prior, scatterIndex }: ScoreBlock): NumericTerm[] {
  const [{ name }, ...priors] = sample.priors;
  return [{ name, values: prior }, ...buildPriorTerms({ ...sample, priors }, scatterIndex)];
}

export function buildScoreGroups(block: ScoreBlock, scoresPerStudent = 1): ScoreGroup[] {
  const { row, starts, school, prior, sample } = block;
  const { scores, ids } = sample.panel;
  const grades = gatherCodes(scores.grade, block.scatterIndex);
  const soleSchools = ids.schools.map((_, code) => [code]);
  const groups: ScoreGroup[] = [];
  for (let group = 0; group + 1 < starts.length; group++) {
    const start = starts[group];
    const end = starts[group + 1];
    const oneGrade = isConstant(grades, start, end);
    let priors = 0;
    for (let i = start; i < end; i++) priors += prior[i];
    // A group's scores are of one year, or each student has one of each, so the first student's tests represent the group.
    const tested = oneGrade || scoresPerStudent > 1 ? scoresPerStudent : end - start;
    let testSds = 0;
    for (let i = start; i < start + tested; i++) testSds += sample.scale.getTestSd(row[i]);
    groups.push({
      block,
      start,
      end,
      unit: block.unit[start],
      year: scores.year[row[start + scoresPerStudent - 1]],
      grade: oneGrade ? toNullableGrade(grades[start]) : null,
      students: (end - start) / scoresPerStudent,
      schools: isConstant(school, start, end)
        ? soleSchools[school[start]]
        : [...new Set(school.slice(start, end).sort())],
      testSd: testSds / tested,
      prior: priors / (end - start),
    });
  }
  return groups;
}

function isConstant(codes: Int32Array, start: number, end: number): boolean {
  for (let i = start + 1; i < end; i++) if (codes[i] !== codes[start]) return false;
  return true;
}

/** The parts of a `ScoreGroup` from which its growth is computed. */
export interface ScoreRange extends Pick<ScoreGroup, "start" | "end"> {
  readonly block: Pick<ScoreBlock, "share" | "weight" | "outcome" | "predicted" | "growth">;
}

export function sumWeights({ block, start, end }: ScoreRange): number {
  const weight = block.weight ?? block.share;
  let total = 0;
  for (let i = start; i < end; i++) total += weight[i];
  return total;
}

export function getScoreGrowth({ growth, outcome, predicted }: ScoreRange["block"], index: number): number {
  return growth ? growth[index] : outcome[index] - predicted[index];
}

/** The mean of the scores' growth, with the block's weights. */
export function computeGrowth(group: ScoreRange): number {
  const { share, weight = share } = group.block;
  let total = 0;
  for (let i = group.start; i < group.end; i++) total += weight[i] * getScoreGrowth(group.block, i);
  return total === 0 ? 0 : total / sumWeights(group);
}
