import { ChalklineError } from "../../errors/index.ts";
import { INTERCEPT } from "../../mixed/common/design.ts";
import { fitMixedModel, type FitOptions, type MixedFit, type RandomTerm } from "../../mixed/index.ts";
import { addByCode, addFitted, addMultiple } from "../../regression/index.ts";
import { expandGroupCodes } from "../../sample/index.ts";
import { sumBy } from "../../statistics/index.ts";
import { getCoefficients, getVariances } from "../common/mixed.ts";
import { createStep, type FittedEffect } from "../common/model-fit.ts";
import { computeGrowth, type ScoreGroup } from "../common/score-block.ts";
import {
  poolObservations,
  getPooledValues,
  computePooledWeights,
  buildPoolingSteps,
} from "../common/pooling.ts";
import { SCORES_PER_STUDENT } from "./sample.ts";
import type { CohortDesign } from "./slopes.ts";

export interface SchoolsFit {
  /** Null for the model of all cohorts. */
  readonly year: number | null;
  readonly mixed: MixedFit;
  readonly effects: readonly FittedEffect[];
}

/** Fits each cohort on its own. One that cannot be fitted gets a note in place of estimates. */
export function fitEachCohort(
  groups: readonly ScoreGroup[],
  design: CohortDesign,
  { maxIterations }: FitOptions,
  onCohort: (fraction: number) => void,
): { fits: SchoolsFit[]; notes: string[] } {
  const cohorts = [...Map.groupBy(groups, ({ year }) => year)];
  const fits: SchoolsFit[] = [];
  const notes: string[] = [];
  cohorts.forEach(([year, schools], i) => {
    onCohort(i / cohorts.length);
    try {
      const mixed = fitSchools(schools, design, [], { maxIterations });
      fits.push({ year, mixed, effects: schools.map((group) => buildSchoolEffect([group], year, mixed)) });
    } catch (error) {
      if (!(error instanceof ChalklineError)) throw error;
      notes.push(`The cohort of ${year} has no estimates of its own. ${error.message}`);
    }
  });
  return { fits, notes };
}

/** Fits all cohorts together, with effects for cohorts and for a school's cohorts where the data has several. */
export function fitAllCohorts(
  cohortGroups: readonly ScoreGroup[],
  design: CohortDesign,
  options: FitOptions,
): SchoolsFit {
  // The combined model predicts differently from each cohort's own.
  const block = { ...cohortGroups[0].block, predicted: new Float64Array(cohortGroups[0].block.row.length) };
  const groups = cohortGroups.map((group) => ({ ...group, block }));
  const schools = Map.groupBy(groups, ({ unit }) => unit);
  const firstYear = groups[0].year;
  const years = groups[groups.length - 1].year - firstYear + 1;
  const cohorts = new Int32Array(block.row.length);
  for (const { year, start, end } of groups) cohorts.fill(year - firstYear, start, end);

  const extraRandomTerms: RandomTerm[] = [];
  if (years > 1) extraRandomTerms.push({ group: "cohort", grouping: { codes: cohorts, levels: years } });
  if (groups.length > schools.size)
    extraRandomTerms.push({
      group: "cohortSchool",
      grouping: { codes: expandGroupCodes(block.starts), levels: groups.length },
    });
  const mixed = fitSchools(groups, design, extraRandomTerms, {
    ...options,
    effectsOf: years > 1 ? ["school", "cohort"] : ["school"],
  });
  const [schoolEffects, cohortEffects] = ["school", "cohort"].map(
    (name) => mixed.random.find(({ group }) => group === name)?.effects,
  );
  if (cohortEffects) addByCode(cohortEffects.modes, cohorts, block.predicted);

  const effects = Array.from(schools, ([unit, schoolCohorts]) => {
    const effect = buildSchoolEffect(schoolCohorts, null, mixed);
    if (effect.estimate === null || !schoolEffects) return effect;
    // The closed form takes the cohorts' effects as known; the engine's deviation allows for their error.
    const se = schoolEffects.sds[unit];
    return { ...effect, se, reliability: 1 - (se * se) / (getVariances(mixed).get("school") ?? 0) };
  });
  return { year: null, mixed, effects };
}

/** Fits contiguous groups of a block, and fills in their predictions. */
function fitSchools(
  groups: readonly ScoreGroup[],
  design: CohortDesign,
  extraRandomTerms: readonly RandomTerm[],
  options: FitOptions,
): MixedFit {
  const { block, start } = groups[0];
  const { end } = groups[groups.length - 1];
  const terms = design.terms.map(({ name, values }) => ({ name, values: values.subarray(start, end) }));
  const students = new Int32Array(end - start);
  for (let i = 0; i < students.length; i++) students[i] = Math.floor(i / SCORES_PER_STUDENT);
  const schools = { codes: block.unit.subarray(start, end), levels: block.sample.panel.ids.schools.length };
  const mixed = fitMixedModel(
    {
      response: design.response.subarray(start, end),
      fixed: [{ kind: "intercept" }, ...terms.map((term) => ({ kind: "numeric" as const, ...term }))],
      random: [
        { group: "student", grouping: { codes: students, levels: students.length / SCORES_PER_STUDENT } },
        { group: "school", grouping: schools },
        ...extraRandomTerms,
      ],
    },
    options,
  );
  const coefficients = getCoefficients(mixed, [INTERCEPT, ...terms.map(({ name }) => name)]);
  const predicted = block.predicted.subarray(start, end).fill(coefficients[0]);
  addFitted(terms, coefficients.subarray(1), predicted);
  if (design.slopes) addMultiple(1, design.slopes.fitted.subarray(start, end), predicted);
  return mixed;
}

/** The conditional mode, in the closed form that it has once the cohorts' own effects are in the predictions. */
function buildSchoolEffect(
  groups: readonly ScoreGroup[],
  year: number | null,
  mixed: MixedFit,
): FittedEffect {
  const variances = getVariances(mixed);
  const [school, student, cohortVariance] = ["school", "student", "cohortSchool"].map(
    (name) => variances.get(name) ?? 0,
  );
  const perStudent = student + mixed.residualVariance / SCORES_PER_STUDENT;
  const pooled = poolObservations(
    groups,
    computeGrowth,
    ({ students }) => cohortVariance + perStudent / students,
    school,
  );
  return {
    unit: groups[0].unit,
    span: year === null ? "all" : "year",
    year,
    grade: null,
    students: sumBy(groups, ({ students }) => students),
    raw: null,
    rawSe: null,
    ...getPooledValues(pooled),
    connectedSet: null,
    groups,
    derive: () => ({
      weights: computePooledWeights(pooled),
      steps: [
        createStep("Variance of true effects", "How much schools differ.", school),
        createStep(
          "Cohort variance",
          "How much one school's cohorts differ; 0 in a model of one cohort.",
          cohortVariance,
        ),
        createStep(
          "Student variance",
          "Of a student's mean growth. A cohort's error variance is the cohort variance plus this over its students.",
          perStudent,
        ),
        ...buildPoolingSteps(pooled, "cohorts"),
      ],
    }),
  };
}
