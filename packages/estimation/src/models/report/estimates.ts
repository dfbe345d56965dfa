import { NO_GRADE } from "../../panel/index.ts";
import { sortIntoGroups } from "../../sample/index.ts";
import { computeNormalCdf, Z_95 } from "../../statistics/index.ts";
import type { FittedEffect } from "../common/model-fit.ts";
import type { ScoreGroup } from "../common/score-block.ts";
import { SPANS, type Estimate, type EstimateKey, type GrowthLevel } from "../../results/result.ts";
import { Ranking, type Rank } from "./ranking.ts";
import type { ReportSettings } from "./settings.ts";

type Rated = FittedEffect & { readonly estimate: number; readonly se: number };

const UNRANKED: Rank = { percentile: null, percentileLower: null, percentileUpper: null };

/** Orders by span, year, grade and unit code. */
export function sortInReportOrder<Key extends EstimateKey>(keys: readonly Key[]): Key[] {
  const [spans, years, grades, units] = Array.from({ length: 4 }, () => new Int32Array(keys.length));
  keys.forEach(({ span, year, grade, unit }, i) => {
    spans[i] = SPANS.indexOf(span);
    years[i] = year ?? 0;
    grades[i] = grade ?? NO_GRADE;
    units[i] = unit;
  });
  const { order } = sortIntoGroups([spans, years, grades, units]);
  return keys.map((_, i) => keys[order[i]]);
}

/** Adds what a report shows beside each effect. The effects must be in report order. */
export function reportEstimates(
  effects: readonly FittedEffect[],
  unitIds: readonly string[],
  settings: ReportSettings,
): Estimate[] {
  const estimates: Estimate[] = [];
  for (let first = 0, end = 0; first < effects.length; first = end) {
    while (end < effects.length && arePeers(effects[first], effects[end])) end++;
    const peers = effects.slice(first, end);
    const rankings = new Map<number | null, Ranking>();
    for (const [set, compared] of Map.groupBy(peers.filter(isRated), (effect) => effect.connectedSet))
      if (compared.length > 1) rankings.set(set, new Ranking(compared));
    for (const effect of peers) {
      const rank = isRated(effect) ? rankings.get(effect.connectedSet)?.rank(effect) : undefined;
      estimates.push(buildEstimate(effect, unitIds[effect.unit], rank ?? UNRANKED, settings));
    }
  }
  return estimates;
}

function arePeers(a: EstimateKey, b: EstimateKey): boolean {
  return a.span === b.span && a.year === b.year && a.grade === b.grade;
}

export function classifyGrowthLevel(
  standardErrors: number,
  { levelCut, outerLevelCut }: Pick<ReportSettings, "levelCut" | "outerLevelCut">,
): GrowthLevel {
  if (standardErrors >= outerLevelCut) return "well-above";
  if (standardErrors >= levelCut) return "above";
  if (standardErrors < -outerLevelCut) return "well-below";
  return standardErrors < -levelCut ? "below" : "expected";
}

function isRated(effect: FittedEffect): effect is Rated {
  return effect.estimate !== null;
}

function buildEstimate(effect: FittedEffect, unitId: string, rank: Rank, settings: ReportSettings): Estimate {
  const { raw, rawSe } = effect;
  const groups = effect.ownGroups ?? effect.groups;
  const rated = isRated(effect) ? effect : null;
  const standardErrors = rated && (rated.estimate === 0 ? 0 : rated.estimate / rated.se);
  const rawStandardErrors = settings.levelBasis === "raw" && raw && rawSe !== null ? raw / rawSe : null;
  const inScoreSds = (rated?.estimate ?? 0) * (effect.scoreSdsPerUnit ?? 1);
  const { lastYear, schools } = findLastYearAndSchools(groups);
  return {
    unit: effect.unit,
    unitId,
    span: effect.span,
    year: effect.year,
    grade: effect.grade,
    students: effect.students,
    raw,
    rawSe,
    estimate: effect.estimate,
    se: effect.se,
    reliability: effect.reliability,
    withheld: effect.withheld,
    connectedSet: effect.connectedSet,
    lastYear,
    schools,
    lower: rated && rated.estimate - Z_95 * rated.se,
    upper: rated && rated.estimate + Z_95 * rated.se,
    percentile: rank.percentile,
    percentileLower: rank.percentileLower,
    percentileUpper: rank.percentileUpper,
    level:
      standardErrors === null ? null : classifyGrowthLevel(rawStandardErrors ?? standardErrors, settings),
    probabilityAboveAverage: standardErrors === null ? null : computeNormalCdf(standardErrors),
    scalePoints: rated && computeScalePoints(inScoreSds, groups),
    percentilePoints: rated && 100 * (computeNormalCdf(inScoreSds) - 0.5),
    ...effect.addedValues,
  };
}

/** Tests of different subjects have no scale in common. */
function computeScalePoints(estimate: number, groups: readonly ScoreGroup[]): number | null {
  let students = 0;
  let testSds = 0;
  for (const group of groups) {
    if (group.block.sample !== groups[0].block.sample) return null;
    students += group.students;
    testSds += group.students * group.testSd;
  }
  return (estimate * testSds) / students;
}

function findLastYearAndSchools(groups: readonly ScoreGroup[]): Pick<Estimate, "lastYear" | "schools"> {
  let { year: lastYear, schools } = groups[0];
  for (const group of groups) {
    if (group.year > lastYear) ({ year: lastYear, schools } = group);
    else if (group.year === lastYear && group.schools !== schools)
      schools = [...new Set([...schools, ...group.schools])].sort((a, b) => a - b);
  }
  return { lastYear, schools };
}
