import { ChalklineError } from "../../errors/index.ts";
import { fitMixedModel, type MixedDesign, type MixedFit } from "../../mixed/index.ts";
import { INTERCEPT } from "../../mixed/common/design.ts";
import type { Panel } from "../../panel/index.ts";
import { addByCode, type CategoryTerm, type Groups } from "../../regression/index.ts";
import type { Trace } from "../../results/trace.ts";
import {
  buildCovariateTerms,
  computeDenseCodes,
  gatherCodes,
  expandGroupCodes,
  buildGrowthSample,
  linkClasses,
  buildPowerTerms,
  buildTestTerm,
} from "../../sample/index.ts";
import { ConnectedSets } from "../common/connected-sets.ts";
import {
  getCoefficients,
  listMixedCoefficients,
  getVariances,
  computeVarianceShares,
} from "../common/mixed.ts";
import type { FittedEffect, ModelDefinition, ModelFit } from "../common/model-fit.ts";
import {
  buildBlockPriorTerms,
  buildScoreBlock,
  buildScoreGroups,
  type ScoreBlock,
  type ScoreGroup,
} from "../common/score-block.ts";
import { computeConditionalModes, shrinkFixedEffects } from "./effects.ts";
import { FixedPart, computeMeanColumns } from "./fixed-part.ts";
import { hlmSettings, type HlmSettings } from "./settings.ts";
import { buildTeacherTerms } from "./teacher-terms.ts";

export const teacherHlm: ModelDefinition<typeof hlmSettings> = {
  name: "teacher-hlm",
  title: "Teachers over all years",
  description:
    "One effect for each teacher, from a mixed model of all grades and years that tells teachers from their classes.",
  unitKind: "teacher",
  settings: hlmSettings,
  presentation: { priority: 4, isForecast: false, sections: [] },
  fit: fitHlm,
};

/** The model's scores in their classes. */
interface Classes {
  readonly block: ScoreBlock;
  readonly groups: readonly ScoreGroup[];
  readonly byClass: Groups;
  readonly tests: CategoryTerm;
  /** Whether any teacher has two classes, without which teacher and class variance are confounded. */
  readonly separable: boolean;
}

function fitHlm(panel: Panel, settings: HlmSettings, trace: Trace): ModelFit {
  const sample = buildGrowthSample(panel, settings, trace);
  const block = buildScoreBlock(sample, linkClasses(sample, settings, trace));
  const groups = buildScoreGroups(block);
  const classes: Classes = {
    block,
    groups,
    byClass: { codes: expandGroupCodes(block.starts), count: groups.length },
    tests: buildTestTerm(sample, block.scatterIndex),
    separable: groups.some(({ unit }, i) => unit === groups[i - 1]?.unit),
  };
  const fixedPart = chooseFixedPart(classes, settings);
  const design = chooseDesign(classes, fixedPart, settings);

  trace.progress({ phase: "fit", message: "Fitting the mixed model" });
  const fit = fitMixedModel(design, { maxIterations: settings.maxIterations, onProgress: trace.progress });
  block.predicted.fill(getCoefficients(fit, [INTERCEPT])[0]);
  fixedPart.predict(fit, block.predicted);
  const variances = getVariances(fit);
  const { effects, notes } = computeTeacherEffects(classes, fit, variances, settings);
  trace.record({
    name: "mixed-model",
    description: "Fitted the mixed model by REML, and took each teacher's effect from their classes' growth.",
    rowsIn: block.row.length,
    rowsOut: effects.length,
    details: { classes: groups.length, "fixed terms": fit.fixed.length, iterations: fit.iterations },
  });

  if (!classes.separable)
    notes.push("Every teacher has just one class, so a teacher's effect cannot be told from the class's.");
  return {
    effects,
    samples: [sample],
    blocks: [block],
    coverage: { span: "all", byGrade: false, leadYears: 1 },
    summary: {
      converged: fit.converged,
      singular: fit.singular,
      objective: fit.objective,
      labels: buildLabels(classes, settings),
      notes: [...notes, ...fit.notes],
      droppedTerms: [...fixedPart.constantTerms, ...fit.droppedTerms],
      variances: computeVarianceShares(variances),
      coefficients: listMixedCoefficients(fit, sample.subject, null),
    },
  };
}

function chooseFixedPart({ block, groups, byClass, tests }: Classes, settings: HlmSettings): FixedPart {
  const { sample, scatterIndex } = block;
  const priors = buildBlockPriorTerms(block);
  const studentTerms = [...priors, ...buildCovariateTerms(sample, scatterIndex)];
  const eachClass = { codes: Int32Array.from(groups.keys()), count: groups.length };
  const characteristics = computeMeanColumns(
    buildTeacherTerms(sample.panel, groups, settings),
    eachClass,
    "",
  );
  const rowTerms = [tests, ...studentTerms, ...buildPowerTerms(priors[0])];
  if (!settings.peerMeans) return new FixedPart(rowTerms, [{ groups: byClass, columns: characteristics }]);

  const { codes, first } = computeDenseCodes([
    block.school,
    gatherCodes(sample.panel.scores.year, scatterIndex),
  ]);
  const bySchoolYear = { codes, count: first.length };
  return new FixedPart(rowTerms, [
    {
      groups: byClass,
      columns: [...characteristics, ...computeMeanColumns(studentTerms, byClass, "class mean of ")],
    },
    { groups: bySchoolYear, columns: computeMeanColumns(studentTerms, bySchoolYear, "school mean of ") },
  ]);
}

function chooseDesign(classes: Classes, fixedPart: FixedPart, { fixedEffects }: HlmSettings): MixedDesign {
  const { block, byClass, separable } = classes;
  const { ids } = block.sample.panel;
  const teacher = { group: "teacher", grouping: { codes: block.unit, levels: ids.teachers.length } };
  const classTerms = separable
    ? [{ group: "class", grouping: { codes: byClass.codes, levels: byClass.count } }]
    : [];
  const response = block.outcome;
  const fixed = fixedPart.buildEngineTerms();
  if (fixedEffects === "none")
    return { response, fixed: [{ kind: "intercept" }, ...fixed], random: [teacher, ...classTerms] };
  if (fixedEffects === "school")
    return {
      response,
      fixed,
      absorbed: { codes: block.school, levels: ids.schools.length },
      random: [teacher, ...classTerms],
    };
  if (!separable)
    throw new ChalklineError(
      "NOT_IDENTIFIED",
      "Teacher fixed effects need teachers with more than one class.",
    );
  return { response, fixed, absorbed: teacher.grouping, random: classTerms };
}

function computeTeacherEffects(
  { block, groups, tests }: Classes,
  fit: MixedFit,
  variances: ReadonlyMap<string, number>,
  { fixedEffects }: HlmSettings,
): { effects: FittedEffect[]; notes: string[] } {
  const classVariances = { class: variances.get("class") ?? 0, residual: fit.residualVariance };
  const sets =
    fixedEffects === "school"
      ? new ConnectedSets(block, block.school, block.sample.panel.ids.schools.length, "school")
      : new ConnectedSets(block, tests.codes, tests.levels.length, "test");
  if (fixedEffects === "teacher") sets.centre(groups);
  else if (fit.absorbedEffects) addByCode(fit.absorbedEffects, block.school, block.predicted);
  const effects =
    fixedEffects === "teacher"
      ? shrinkFixedEffects(groups, classVariances).effects
      : computeConditionalModes(groups, classVariances, variances.get("teacher") ?? 0);
  return { effects: effects.map((effect) => sets.assignSet(effect)), notes: sets.notes };
}

function buildLabels(
  { separable }: Classes,
  { fixedEffects, teacherCharacteristics }: HlmSettings,
): string[] {
  return [
    ...(separable ? [] : ["classroom effect"]),
    ...(fixedEffects === "school" ? ["compared within schools"] : []),
    ...(teacherCharacteristics.length > 0 ? [`net of teachers' ${teacherCharacteristics.join(", ")}`] : []),
  ];
}
