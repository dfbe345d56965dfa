import { sum, sumBy } from "../../statistics/index.ts";
import { createStep, type FittedEffect } from "../common/model-fit.ts";
import { computeGrowth, type ScoreGroup } from "../common/score-block.ts";
import {
  poolObservations,
  getPooledValues,
  computePooledWeights,
  buildPoolingSteps,
  type Pooled,
} from "../common/pooling.ts";
import { shrinkEffects, type ShrinkageResult } from "../common/shrinkage.ts";

export interface ClassVariances {
  readonly class: number;
  readonly residual: number;
}

/** With classes nested in teachers, the conditional mode and its deviation have this closed form. */
export function computeConditionalModes(
  classes: readonly ScoreGroup[],
  variances: ClassVariances,
  signal: number,
): FittedEffect[] {
  return Array.from(
    Map.groupBy(classes, ({ unit }) => unit),
    ([unit, groups]): FittedEffect => {
      const pooled = poolClasses(groups, variances, signal);
      return {
        unit,
        span: "all",
        year: null,
        grade: null,
        students: sumBy(groups, ({ students }) => students),
        raw: pooled.mean,
        rawSe: null,
        ...getPooledValues(pooled),
        connectedSet: null,
        groups,
        derive: () => ({
          weights: computePooledWeights(pooled),
          steps: [
            createStep("Variance of true effects", "How much teachers differ, over the whole run.", signal),
            createStep("Class variance", "How much one teacher's classes differ.", variances.class),
            createStep(
              "Student variance",
              "A class's error variance is the class variance plus this over its number of students.",
              variances.residual,
            ),
            ...buildPoolingSteps(pooled, "classes"),
          ],
        }),
      };
    },
  );
}

/** Teachers' fixed effects are not shrunk by the model, so they are shrunk as annual effects are. */
export function shrinkFixedEffects(
  classes: readonly ScoreGroup[],
  variances: ClassVariances,
): ShrinkageResult {
  return shrinkEffects(
    Array.from(
      Map.groupBy(classes, ({ unit }) => unit),
      ([unit, groups]) => {
        const pooled = poolClasses(groups, variances, Infinity);
        const students = sumBy(groups, (group) => group.students);
        const rawValues = {
          raw: pooled.mean,
          rawSe: 1 / Math.sqrt(sum(pooled.precisions)),
          mix: computePooledWeights(pooled),
        };
        return { unit, span: "all", year: null, grade: null, students, groups, ...rawValues };
      },
    ),
  );
}

export function poolClasses(
  classes: readonly ScoreGroup[],
  variances: ClassVariances,
  signal: number,
): Pooled {
  return poolObservations(
    classes,
    computeGrowth,
    ({ students }) => variances.class + variances.residual / students,
    signal,
  );
}
