import { sumBy } from "../../statistics/index.ts";
import type { Calibration } from "./details.ts";
import { computeProbability, fitProjector, type ProjectionData, projectStudents } from "./projector.ts";
import type { TestDistribution } from "./normal-scores.ts";

export interface ProjectionTask {
  /** The latest year's target test. */
  readonly test: TestDistribution;
  readonly presentGrade: number;
  readonly cutScore: number;
}

/** Repeats each task with the covariance and distribution of the year before, for the students who took its test. */
export function computeCalibration(
  data: ProjectionData,
  tasks: readonly ProjectionTask[],
): Calibration | null {
  const { scores } = data.panel;
  const totals = Array.from({ length: 10 }, (_, index) => ({
    tenth: index + 1,
    students: 0,
    predicted: 0,
    observed: 0,
  }));
  let squares = 0;
  let year = 0;
  for (const { test, presentGrade, cutScore } of tasks) {
    year = scores.year[test.rows[0]];
    const earlierTest = data.normalScores.findTest(year - 1, data.subjectCode, scores.grade[test.rows[0]]);
    const projector = earlierTest && fitProjector(data, earlierTest, presentGrade);
    if (!projector) continue;
    const projected = projectStudents(data, projector, test.rows, year - 1);
    const normalCut = earlierTest.toNormalCut(cutScore);
    test.rows.forEach((row, index) => {
      if (Number.isNaN(projected.means[index])) return;
      const probability = computeProbability(projected, index, normalCut);
      const outcome = +(scores.score[row] >= cutScore);
      const total = totals[Math.min(9, Math.floor(10 * probability))];
      total.students++;
      total.predicted += probability;
      total.observed += outcome;
      squares += (probability - outcome) ** 2;
    });
  }
  const students = sumBy(totals, (total) => total.students);
  if (students === 0) return null;
  const baseRate = sumBy(totals, ({ observed }) => observed) / students;
  return {
    year,
    students,
    brierScore: squares / students,
    baseRateBrierScore: baseRate * (1 - baseRate),
    bins: totals
      .filter((total) => total.students > 0)
      .map((total) => ({
        ...total,
        predicted: total.predicted / total.students,
        observed: total.observed / total.students,
      })),
  };
}
