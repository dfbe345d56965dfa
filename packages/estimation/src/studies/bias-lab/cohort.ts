import { computeNormalQuantile, sum, type Random } from "../../statistics/index.ts";
import type { BiasLabSettings } from "./schema.ts";

/**
 * One year's students, reduced to sums for each teacher. The teacher's effect, the track's shocks and the sorted
 * part of the trend are the same for all of a teacher's students, so they are added later, once for each scenario.
 */
export interface Cohort {
  /** Mean of the part of students' trend that is unrelated to their teacher, in standard deviations of trend. */
  readonly ownTrend: Float64Array;
  /** Means of the student, class and earlier teachers' shocks in this year's gain, last year's, and last year's score. */
  readonly gain: Float64Array;
  readonly laggedGain: Float64Array;
  readonly laggedScore: Float64Array;
  /** Sums of students' products about the teacher's means. */
  readonly laggedSquares: Float64Array;
  readonly gainByLagged: Float64Array;
}

/** Few enough that they stay in the L1 cache. */
const QUANTILES = 2048;

/** Evenly spaced quantiles of the normal distribution, scaled to a variance of exactly 1. */
function buildNormalTable(): Float64Array {
  const quantiles = new Float64Array(QUANTILES).map((_, i) => computeNormalQuantile((i + 0.5) / QUANTILES));
  const spread = Math.sqrt(sum(quantiles.map((value) => value * value)) / QUANTILES);
  return quantiles.map((value) => value / spread);
}

export function countTracks(settings: BiasLabSettings): number {
  return settings.schools * settings.tracksPerSchool;
}

export function countStudentsPerTeacher(settings: BiasLabSettings): number {
  return settings.classesPerTeacher * settings.classSize;
}

/** The residual standard deviation of a unit-variance trait whose correlation with another is `sorting`. */
export function computeResidualSd(sorting: number): number {
  return Math.sqrt(1 - sorting ** 2);
}

/** Simulates every student's scores in this grade and the two below it. */
export function simulateCohort(settings: BiasLabSettings, random: Random): Cohort {
  const { teachersPerTrack, classSize, classShockSd, studentShockSd } = settings;
  const students = countStudentsPerTeacher(settings);
  const createColumn = (): Float64Array => new Float64Array(countTracks(settings) * teachersPerTrack);
  const cohort = {
    ownTrend: createColumn(),
    gain: createColumn(),
    laggedGain: createColumn(),
    laggedScore: createColumn(),
    laggedSquares: createColumn(),
    gainByLagged: createColumn(),
  };
  const trendSd = settings.trendSd * computeResidualSd(settings.sortingOnTrend);
  // Students' draws are nearly all of the work, and a look-up is several times quicker than a fresh normal.
  const normals = buildNormalTable();
  const lastYear = new Float64Array(teachersPerTrack * students);
  const yearBefore = new Float64Array(lastYear.length);

  for (let teacher = 0; teacher < cohort.gain.length; teacher++) {
    const firstStudent = (teacher % teachersPerTrack) * students;
    if (firstStudent === 0) {
      assignEarlierClasses(lastYear, settings, random);
      assignEarlierClasses(yearBefore, settings, random);
    }
    let [trends, gains, laggedGains, laggedScores, squares, products, classShock] = [0, 0, 0, 0, 0, 0, 0];
    for (let student = firstStudent; student < firstStudent + students; student++) {
      if (student % classSize === 0) classShock = random.drawNormal(classShockSd);
      const trend = normals[random.drawInteger(QUANTILES)];
      const first = yearBefore[student] + studentShockSd * normals[random.drawInteger(QUANTILES)];
      const second = lastYear[student] + studentShockSd * normals[random.drawInteger(QUANTILES)];
      const third = classShock + studentShockSd * normals[random.drawInteger(QUANTILES)];
      const laggedGain = second - first + trendSd * trend;
      trends += trend;
      gains += third - second;
      laggedGains += second - first;
      laggedScores += second;
      squares += laggedGain * laggedGain;
      products += laggedGain * (third - second + trendSd * trend);
    }
    cohort.ownTrend[teacher] = trends / students;
    cohort.gain[teacher] = gains / students;
    cohort.laggedGain[teacher] = laggedGains / students;
    cohort.laggedScore[teacher] = laggedScores / students;
    const laggedTotal = laggedGains + trendSd * trends;
    cohort.laggedSquares[teacher] = squares - laggedTotal ** 2 / students;
    cohort.gainByLagged[teacher] = products - (laggedTotal * (gains + trendSd * trends)) / students;
  }
  return cohort;
}

/** Gives each student of a track the effect of an earlier teacher and class, then reshuffles the track. */
function assignEarlierClasses(effects: Float64Array, settings: BiasLabSettings, random: Random): void {
  const students = countStudentsPerTeacher(settings);
  let teacherEffect = 0;
  for (let student = 0; student < effects.length; student += settings.classSize) {
    if (student % students === 0) teacherEffect = random.drawNormal(settings.teacherSd);
    effects.fill(
      teacherEffect + random.drawNormal(settings.classShockSd),
      student,
      student + settings.classSize,
    );
  }
  random.shuffle(effects);
}
