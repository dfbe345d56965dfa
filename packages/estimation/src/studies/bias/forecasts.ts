import { fitDrift, type DriftFit } from "../../models/drift/fit.ts";
import type { DriftSettings } from "../../models/drift/settings.ts";
import type { Trace } from "../../registry/index.ts";
import { gatherCodes, type GrowthSample } from "../../sample/index.ts";
import { MIN_CLUSTERS } from "../common/clustered.ts";
import type { Slope } from "../common/fields.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import { findIndexes, tabulate } from "../common/indexes.ts";
import { isKnown } from "../common/ratings.ts";
import { describeSlope, fitLine } from "../common/slope.ts";

/** With fewer schools than this, errors clustered by school are too rough to use. */
const MIN_SCHOOLS = 10;

/** A fit of the drift model, and regressions of student-level values on its forecasts. */
export class Forecasts {
  readonly drift: DriftFit;
  readonly sample: GrowthSample;
  /** By student of the fit: the score row, school, grade, year, and actual less predicted score. */
  readonly rows: Int32Array;
  readonly schools: Int32Array;
  readonly grades: Int32Array;
  readonly years: Int32Array;
  readonly residuals: Float64Array;
  readonly clusteredBy: "school" | "teacher";
  /** By teacher-year. One teacher's years share a cluster, since each enters the others' forecasts. */
  private readonly clusters: Int32Array;
  private readonly cache = new Map<string, Float64Array>();

  constructor(sample: GrowthSample, settings: DriftSettings, trace: Trace) {
    this.sample = sample;
    this.drift = fitDrift(sample, settings, trace);
    const { blocks, years, lags, teacherYears } = this.drift;
    if (lags[0].covariance <= 0)
      throwInsufficientData(
        "Teachers' results in one year say nothing about their other years, so there is no forecast to test.",
      );
    const [{ row, scatterIndex, outcome, predicted }] = blocks;
    this.rows = row;
    this.schools = gatherCodes(sample.panel.scores.school, scatterIndex);
    this.grades = gatherCodes(sample.panel.scores.grade, scatterIndex);
    this.years = gatherCodes(sample.panel.scores.year, scatterIndex);
    this.residuals = tabulate(row.length, (i) => outcome[i] - predicted[i]);
    const lastSchool = new Map(years.map(({ teacher, classes }) => [teacher, classes[0].schools[0]]));
    this.clusteredBy = new Set(lastSchool.values()).size < MIN_SCHOOLS ? "teacher" : "school";
    this.clusters = teacherYears.teacher.map((teacher) =>
      this.clusteredBy === "school" ? (lastSchool.get(teacher) ?? 0) : teacher,
    );
  }

  /** By teacher-year, from other years than its own and those at these distances. NaN where none is left. */
  forecastWithout(...distances: number[]): Float64Array {
    const { years } = this.drift;
    const forecasts =
      this.cache.get(distances.join()) ??
      tabulate(
        years.length,
        (i) => this.drift.forecast(i, (year) => distances.includes(year - years[i].year))?.estimate ?? NaN,
      );
    this.cache.set(distances.join(), forecasts);
    return forecasts;
  }

  /** The student-level regression, worked out on teacher-years' means. Students with NaN are left out. */
  regress(byStudent: Float64Array, forecasts = this.forecastWithout()): Slope {
    const { teacherYearByRow: teacherYearOf } = this.drift;
    const [totals, students] = [new Float64Array(forecasts.length), new Float64Array(forecasts.length)];
    for (let i = 0; i < byStudent.length; i++) {
      if (!isKnown(byStudent[i])) continue;
      totals[teacherYearOf[i]] += byStudent[i];
      students[teacherYearOf[i]]++;
    }
    return this.regressMeans(
      totals.map((total, i) => total / students[i]),
      students,
      forecasts,
    );
  }

  regressMeans(
    means: ArrayLike<number>,
    students: ArrayLike<number>,
    forecasts = this.forecastWithout(),
  ): Slope {
    const used = findIndexes(forecasts.length, (i) => isKnown(forecasts[i]) && isKnown(means[i]));
    const pick = (values: ArrayLike<number>): Float64Array => tabulate(used.length, (i) => values[used[i]]);
    const points = {
      x: pick(forecasts),
      y: pick(means),
      weight: pick(students),
      cluster: gatherCodes(this.clusters, used),
    };
    const line = fitLine(points);
    if (line.clusters < MIN_CLUSTERS || !Number.isFinite(line.se))
      throwInsufficientData("Too few teachers have enough other years to be forecast from.");
    return describeSlope(points, line);
  }
}
