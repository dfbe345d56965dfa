import { sumBy } from "../../statistics/index.ts";
import { computeGrowth, type ScoreGroup } from "../common/score-block.ts";

export interface DriftVariances {
  readonly teacher: number;
  /** 0 where classes are confounded with teachers; `teacher` then includes the class variance. */
  readonly class: number;
  /** Between students in one class. */
  readonly residual: number;
}

/**
 * Splits the variance of growth, which has mean 0, into three. The class part comes from differences between
 * one teacher's classes in one year, in which the teacher's effect cancels.
 */
export function splitVariance(
  teacherYears: readonly (readonly ScoreGroup[])[],
  slopeCount: number,
): DriftVariances {
  const classes = teacherYears.flat();
  const students = sumBy(classes, (group) => group.students);
  const residual = sumBy(classes, sumSquaredDeviations) / (students - classes.length - slopeCount);
  const betweenClassVariance =
    sumBy(classes, (group) => group.students * computeGrowth(group) ** 2 - residual) / students;

  let excess = 0;
  let weight = 0;
  for (const teacherClasses of teacherYears.filter(({ length }) => length > 1)) {
    const total = sumBy(teacherClasses, (group) => group.students);
    const mean = sumBy(teacherClasses, (group) => group.students * computeGrowth(group)) / total;
    excess +=
      sumBy(teacherClasses, (group) => group.students * (computeGrowth(group) - mean) ** 2) -
      (teacherClasses.length - 1) * residual;
    weight += total - sumBy(teacherClasses, (group) => group.students ** 2) / total;
  }
  const classVariance = weight > 0 ? Math.max(0, Math.min(excess / weight, betweenClassVariance)) : 0;
  return { teacher: Math.max(0, betweenClassVariance - classVariance), class: classVariance, residual };
}

function sumSquaredDeviations(group: ScoreGroup): number {
  const { outcome, predicted } = group.block;
  const mean = computeGrowth(group);
  let squares = 0;
  for (let i = group.start; i < group.end; i++) squares += (outcome[i] - predicted[i] - mean) ** 2;
  return squares;
}
