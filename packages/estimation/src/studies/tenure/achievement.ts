import { listTermColumns, type NumericTerm, type Term } from "../../regression/index.ts";
import {
  buildCovariateTerms,
  gather,
  gatherCodes,
  buildPriorTerms,
  sortIntoGroups,
  buildTestTerm,
} from "../../sample/index.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import { computeInterval } from "../common/inference.ts";
import { countDistinct, findIndexes } from "../common/indexes.ts";
import { isKnown } from "../common/ratings.ts";
import { ClusteredFit } from "../common/regression.ts";
import { deduplicateRows, type Classrooms } from "./classrooms.ts";
import type { AchievementRegression } from "./schema.ts";

/** Errors clustered by teacher are unreliable with fewer clusters. */
export const MIN_TEACHERS = 12;

type Predictors = AchievementRegression["predictors"];

/** Predictors by teacher-year. Those with no estimate in the first, the outcome subject, are not studied. */
export interface TeacherPredictors {
  readonly credentials: readonly Term[];
  readonly estimates: readonly NumericTerm[];
}

/** Some students' scores, with all that might predict them. */
export class Achievement {
  readonly name: AchievementRegression["sample"];
  readonly scores: Float64Array;
  readonly weights: Float64Array;
  readonly teachers: Int32Array;
  readonly years: Int32Array;
  readonly grades: Int32Array;
  readonly students: number;
  private readonly tests: Int32Array;
  private readonly controls: readonly Term[];
  private readonly credentials: readonly Term[];
  private readonly estimates: readonly Term[];

  constructor(
    name: AchievementRegression["sample"],
    classrooms: Classrooms,
    teacherPredictors: TeacherPredictors,
    includes: (link: number) => boolean = () => true,
  ) {
    const { sample, teacherYear } = classrooms;
    const [primary, ...others] = teacherPredictors.estimates;
    const links = findIndexes(
      teacherYear.length,
      (link) => isKnown(primary.values[teacherYear[link]]) && includes(link),
    );
    // Sums by teacher are several times quicker when a teacher's students are contiguous.
    const { order } = sortIntoGroups([gatherCodes(teacherYear, links)]);
    const targets = new Int32Array(links.length);
    for (let target = 0; target < order.length; target++) targets[order[target]] = target;
    const rows = { rows: gatherCodes(classrooms.rows, links), targets: targets };
    const teacherYears = gatherCodes(teacherYear, { rows: links, targets });
    this.name = name;
    this.teachers = gatherCodes(classrooms.teachers, teacherYears);
    const teachers = countDistinct(this.teachers);
    if (teachers < MIN_TEACHERS)
      throwInsufficientData(
        `The ${name} sample needs ${MIN_TEACHERS} teachers whose ${primary.name} is known. It has ${teachers}.`,
      );

    const expandToStudents = (term: Term): Term =>
      "codes" in term
        ? { ...term, codes: gatherCodes(term.codes, teacherYears) }
        : { ...term, values: gather(term.values, teacherYears) };
    // Where subjects are taught apart, many teachers have no estimate in the other. They get a term of their own.
    const unrated = others.map(({ name: term, values }) => ({
      name: `no ${term}`,
      values: values.map((value) => Number(!isKnown(value))),
    }));
    this.scores = gather(sample.scale.z, rows);
    this.weights = gather(classrooms.share, { rows: links, targets });
    this.years = gatherCodes(classrooms.years, teacherYears);
    this.grades = gatherCodes(sample.panel.scores.grade, rows);
    this.students = deduplicateRows(rows.rows).length;
    this.tests = buildTestTerm(sample, rows).codes;
    this.controls = [
      ...classrooms.testErrors.attach(buildPriorTerms(sample, rows), sample.priors, rows),
      ...buildCovariateTerms(sample, rows),
      ...unrated.map(expandToStudents),
    ];
    this.credentials = teacherPredictors.credentials.map(expandToStudents);
    this.estimates = teacherPredictors.estimates.map((term) =>
      expandToStudents({ ...term, values: term.values.map((value) => value || 0) }),
    );
  }

  selectTerms(predictors: Predictors): Term[] {
    if (predictors !== "estimates" && this.credentials.length === 0)
      throwInsufficientData("Credentials need a teachers file with experience, degrees or the like.");
    return [
      ...this.controls,
      ...(predictors === "credentials" ? [] : this.estimates),
      ...(predictors === "estimates" ? [] : this.credentials),
    ];
  }

  /** With an intercept for each test, and errors clustered by teacher. */
  regress(predictors: Predictors): AchievementRegression {
    const { scores, weights } = this;
    const fit = new ClusteredFit({
      outcome: scores,
      terms: this.selectTerms(predictors),
      weights,
      groups: this.tests,
      clusters: this.teachers,
    });
    const { names, residuals, identified } = fit.regression;
    if (!identified) throwInsufficientData(`The ${this.name} sample has too few students for its terms.`);
    const [credentials, estimates] = [this.credentials, this.estimates].map((terms) =>
      terms
        .flatMap(listTermColumns)
        .map((name) => names.indexOf(name))
        .filter((column) => column >= 0),
    );
    return {
      sample: this.name,
      predictors,
      coefficients: [...credentials, ...estimates].map((primary) => {
        const { value, se } = fit.combine((column) => Number(column === primary));
        return { term: names[primary], estimate: value, se, ...computeInterval(value, se, fit.clusters) };
      }),
      credentialsTest: fit.testJointly(credentials),
      estimatesTest: fit.testJointly(estimates),
      rSquared: 1 - sumSquaredDeviations(residuals, weights) / sumSquaredDeviations(scores, weights),
      teachers: fit.clusters,
      students: this.students,
    };
  }
}

function sumSquaredDeviations(values: Float64Array, weights: Float64Array): number {
  let total = 0;
  let first = 0;
  let second = 0;
  for (let i = 0; i < values.length; i++) {
    total += weights[i];
    first += weights[i] * values[i];
    second += weights[i] * values[i] * values[i];
  }
  return second - (first * first) / total;
}
