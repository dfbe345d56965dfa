import { computeMean, sum, computeVariance } from "../../statistics/index.ts";
import type { FTest, Slope } from "../common/fields.ts";
import { testF } from "../common/inference.ts";
import { describeSlope, fitLine } from "../common/slope.ts";
import { countTracks, countStudentsPerTeacher, type Cohort } from "./cohort.ts";
import type { BiasSimulation, TeacherYear } from "./simulation.ts";

/** One-way analysis of variance, which wrongly takes students in one track for independent. */
export function testTeacherEffects(
  simulation: BiasSimulation,
  cohort: Cohort,
  { laggedGain }: TeacherYear,
): FTest {
  const students = countStudentsPerTeacher(simulation.settings);
  const errorDf = laggedGain.length * (students - 1);
  const f = (students * computeVariance(laggedGain)) / (sum(cohort.laggedSquares) / errorDf);
  return testF(f, laggedGain.length - 1, errorDf);
}

/** The student-level regression of gain on value-added and lagged gain, from each teacher's sums. */
export function forecastControllingLaggedGain(
  simulation: BiasSimulation,
  cohort: Cohort,
  year: TeacherYear,
  valueAdded: Float64Array,
): Slope {
  const students = countStudentsPerTeacher(simulation.settings);
  const [x, gain, lagged] = [valueAdded, year.gain, year.laggedGain].map(centreValues);
  const dot = (a: Float64Array, b: Float64Array): number => students * sum(a.map((value, j) => value * b[j]));
  const [xx, xl, xg] = [dot(x, x), dot(x, lagged), dot(x, gain)];
  const ll = dot(lagged, lagged) + sum(cohort.laggedSquares);
  const lg = dot(lagged, gain) + sum(cohort.gainByLagged);
  const determinant = xx * ll - xl * xl;
  const control = (xx * lg - xl * xg) / determinant;

  const points = { x, y: gain.map((value, j) => value - control * lagged[j]), cluster: simulation.track };
  const line = fitLine(points);
  const influence = new Float64Array(countTracks(simulation.settings));
  points.y.forEach((y, j) => {
    const residuals = students * (y - line.slope * x[j]);
    const withinTeacher = cohort.gainByLagged[j] - control * cohort.laggedSquares[j];
    influence[simulation.track[j]] +=
      (ll * x[j] * residuals - xl * (lagged[j] * residuals + withinTeacher)) / determinant;
  });
  return describeSlope(points, { ...line, se: Math.sqrt(influence.length * computeVariance(influence)) });
}

function centreValues(values: Float64Array): Float64Array {
  const centre = computeMean(values);
  return values.map((value) => value - centre);
}
