import { gather, gatherCodes } from "../../arrays/gather.ts";
import { VARIANCE_FLOOR, type MultivariateFit } from "../../mixed/index.ts";
import { MISSING } from "../../panel/index.ts";
import {
  ExclusionTracker,
  groupLinks,
  keepGroups,
  KEPT,
  ROW_STATUS,
  type GrowthSample,
} from "../../sample/index.ts";
import { sumBy } from "../../statistics/index.ts";
import { createStep, type Derivation, type FittedEffect } from "../common/model-fit.ts";
import {
  buildScoreBlock,
  buildScoreGroups,
  computeGrowth,
  sumWeights,
  type ScoreBlock,
  type ScoreGroup,
} from "../common/score-block.ts";
import { NO_SIGNAL } from "../common/shrinkage.ts";
import { getLinkTable, type Cohort, type CohortDesign } from "./cohorts.ts";

interface TeacherEffect {
  readonly estimate: number;
  readonly se: number;
  readonly variance: number;
}

/** Collects the cohorts' results for the links that can be reported, so that no cohort's design outlives its fit. */
export class LayeredEffects {
  private readonly sample: GrowthSample;
  private readonly teacherEffects: TeacherEffect[] = [];
  /** By row of the link table. `effectIndexes` is MISSING for a link that has no row in the report. */
  private readonly effectIndexes: Int32Array;
  private readonly firstAffectedRows: Int32Array;
  private readonly precisions: Float64Array;
  private readonly partialResiduals: Float64Array;

  constructor(sample: GrowthSample) {
    const { length } = getLinkTable(sample.panel).teacher;
    this.sample = sample;
    this.effectIndexes = new Int32Array(length).fill(MISSING);
    this.firstAffectedRows = new Int32Array(length);
    this.precisions = new Float64Array(length);
    this.partialResiduals = new Float64Array(length);
  }

  /** @param ratedYears The years in which the cohort was tested in the outcome subject, and in the year before. */
  addCohort(
    { links, firstAffectedRows }: Cohort,
    design: CohortDesign,
    fit: MultivariateFit,
    ratedYears: ReadonlySet<number>,
  ): void {
    const { subject, year } = getLinkTable(this.sample.panel);
    const effectByLevel = design.levelLinks.map((i, level) => {
      if (subject[links[i]] !== this.sample.subjectCode || !ratedYears.has(year[links[i]])) return MISSING;
      const variance = fit.variances[design.levelTerms[level]];
      return (
        this.teacherEffects.push({
          estimate: fit.effects[level],
          se: fit.predictionErrors[level],
          variance,
        }) - 1
      );
    });
    for (let i = 0; i < links.length; i++) {
      this.effectIndexes[links[i]] = effectByLevel[design.memberships.levels[i]];
      this.firstAffectedRows[links[i]] = firstAffectedRows[i];
      this.precisions[links[i]] = fit.precisions[i];
      this.partialResiduals[links[i]] = fit.partialResiduals[i];
    }
  }

  /** `block` holds the students with a score in their teacher's year. Those with only later scores form a second group. */
  build(minStudents: number): { effects: FittedEffect[]; block: ScoreBlock } {
    const { block, groups } = this.buildGroups(true, minStudents);
    const laterGroups = this.buildGroups(false, 1).groups;
    const effects = Array.from(groups, ([index, own]): FittedEffect => {
      const { estimate, se, variance } = this.teacherEffects[index];
      const { unit, year, grade, students } = own;
      const later = laterGroups.get(index);
      const allGroups = later ? [own, { ...later, year, grade }] : [own];
      const isReported = variance >= 2 * VARIANCE_FLOOR;
      return {
        unit,
        span: "year",
        year,
        grade,
        students,
        raw: null,
        rawSe: null,
        estimate: isReported ? estimate : null,
        se: isReported ? se : null,
        reliability: isReported ? 1 - (se * se) / variance : null,
        withheld: isReported ? null : NO_SIGNAL,
        connectedSet: null,
        groups: allGroups,
        ownGroups: [own],
        derive: () =>
          isReported ? deriveEffect(allGroups, variance) : { weights: allGroups.map(() => 0), steps: [] },
      };
    });
    return { effects, block };
  }

  private buildGroups(
    isScoredInYear: boolean,
    minStudents: number,
  ): { block: ScoreBlock; groups: Map<number, ScoreGroup> } {
    const { sample, effectIndexes, firstAffectedRows } = this;
    const { panel } = sample;
    const table = getLinkTable(panel);
    const selected: number[] = [];
    for (let link = 0; link < effectIndexes.length; link++)
      if (
        effectIndexes[link] !== MISSING &&
        isScoredInYear === (panel.scores.year[firstAffectedRows[link]] === table.year[link])
      )
        selected.push(link);
    const links = new Int32Array(selected);
    const all = groupLinks(
      { row: gatherCodes(firstAffectedRows, links), unit: gatherCodes(table.teacher, links), link: links },
      [gatherCodes(effectIndexes, links)],
    );
    const statuses = Uint8Array.from(all.sizes, (size) => (size >= minStudents ? KEPT : ROW_STATUS.tooSmall));
    // A small group has no row in the report, but its scores are in the fit, so the run's tracker is not told.
    const kept = keepGroups(all, statuses, new ExclusionTracker(panel, sample.subjectCode));
    const keptLinks = kept.link ?? links;
    const scores = buildScoreBlock(sample, { ...kept, link: panel.roster && keptLinks });
    const block = { ...scores, weight: gather(this.precisions, keptLinks) };
    for (let i = 0; i < keptLinks.length; i++) {
      block.weight[i] *= block.share[i];
      block.predicted[i] = block.outcome[i] - this.partialResiduals[keptLinks[i]];
      // For a student without a prior score, the prediction stands for the intake.
      if (!Number.isFinite(block.prior[i])) block.prior[i] = block.predicted[i];
    }
    return {
      block,
      groups: new Map(buildScoreGroups(block).map((group) => [effectIndexes[keptLinks[group.start]], group])),
    };
  }
}

/** The teacher's row of the mixed-model equations, with every other effect at its solution. */
function deriveEffect(groups: readonly ScoreGroup[], variance: number): Derivation {
  const evidence = sumBy(groups, (group) => sumWeights(group) * computeGrowth(group));
  const precision = sumBy(groups, ({ block: { share, weight = share }, start, end }) =>
    weight.subarray(start, end).reduce((total, value, i) => total + value * share[start + i], 0),
  );
  const denominator = precision + 1 / variance;
  return {
    weights: groups.map((group) => sumWeights(group) / denominator),
    steps: [
      createStep(
        "Variance of true effects",
        "How much this cohort's teachers differ in the subject and grade.",
        variance,
      ),
      createStep(
        "Weighted growth",
        "The sum over students of share times precision times growth. A student's growth is what all of their scores show for this year, after every other teacher's effect; their precision depends on which scores they have.",
        evidence,
      ),
      createStep("Precision", "The sum over students of the squared share times precision.", precision),
      createStep(
        "Estimate",
        "Weighted growth, over the precision plus 1 over the variance of true effects.",
        evidence / denominator,
      ),
    ],
  };
}
