import { MISSING } from "../../panel/index.ts";
import type { SourceRun, StudyInput, Trace } from "../../registry/index.ts";
import { findOtherCoreSubject } from "../../sample/index.ts";
import type { SkippedAnalyses } from "../common/skipped-analyses.ts";
import { rerun } from "../common/source.ts";
import { Achievement, type TeacherPredictors } from "./achievement.ts";
import { buildClassrooms, deduplicateRows, type Classrooms } from "./classrooms.ts";
import { buildCredentialTerms } from "./credentials.ts";
import {
  buildEarlyEstimateTerm,
  buildPreviousEstimateTerm,
  standardiseEstimates,
  type StandardEstimates,
} from "./prior-estimates.ts";
import { computePredictionErrors } from "./prediction.ts";
import { createRandomAssignmentFilter, createNewPrincipalFilter } from "./robustness.ts";
import type { TenureResult, TenureSettings } from "./schema.ts";

export type StudentFindings = Pick<TenureResult, "regressions" | "predictionErrors" | "robustness">;

/** What earlier estimates and credentials predict of students' scores. */
export function analyseStudents(
  input: StudyInput,
  run: SourceRun,
  classrooms: Classrooms,
  settings: TenureSettings,
  skipped: SkippedAnalyses,
  trace: Trace,
): StudentFindings {
  const { panel } = classrooms.sample;
  const other = findOtherCoreSubject(classrooms.sample);
  if (other === MISSING)
    skipped.record(
      "regressions",
      "The data has no other core subject, so only one earlier estimate is used.",
    );
  const loadCoreEstimates = (sourceRun: SourceRun, part: string): StandardEstimates[] => [
    standardiseEstimates(sourceRun.result),
    ...skipped.attemptEach(part, other === MISSING ? [] : [panel.ids.subjects[other]], (subject) =>
      standardiseEstimates(rerun(input, sourceRun, { subject }, trace).result),
    ),
  ];
  const buildPreviousYearPredictors = (
    linkedClassrooms: Classrooms,
    results: readonly StandardEstimates[],
  ): TeacherPredictors => ({
    credentials: buildCredentialTerms(panel, linkedClassrooms.teachers, linkedClassrooms.years, settings),
    estimates: results.map((result) => buildPreviousEstimateTerm(linkedClassrooms, result)),
  });

  const results = loadCoreEstimates(run, "regressions");
  trace.progress({ phase: "report", message: "Predicting students' scores" });
  const teacherPredictors = buildPreviousYearPredictors(classrooms, results);
  const all = skipped.attempt("regressions", () => new Achievement("all", classrooms, teacherPredictors));
  const tenured = skipped.attempt("regressions", () => {
    const estimates = results.map((result) => buildEarlyEstimateTerm(classrooms, result, settings));
    return new Achievement("tenured", classrooms, { ...teacherPredictors, estimates });
  });
  const samples = [all, tenured].filter((sample) => sample !== null);
  const regressions = samples.flatMap((sample) =>
    skipped.attemptEach("regressions", ["credentials", "estimates", "both"] as const, (predictors) =>
      sample.regress(predictors),
    ),
  );
  const scores = deduplicateRows(classrooms.rows).length;
  trace.record({
    name: "regress-achievement",
    description: "Regressed students' scores on their teachers' credentials and earlier estimates.",
    rowsIn: scores,
    rowsOut: all?.students ?? 0,
    excluded: [
      {
        reason: "no estimate for the teacher in the year before",
        rows: scores - (all?.students ?? 0),
      },
    ],
    details: { "scores of tenured teachers": tenured?.students ?? 0 },
  });

  if (samples.length === 0) skipped.record("predictionErrors", "Too few teachers have an earlier estimate.");
  const errors = samples.reduceRight<StudentFindings["predictionErrors"]>(
    (found, sample) =>
      found ??
      skipped.attempt("predictionErrors", () => computePredictionErrors(sample, settings.achievementBins)),
    null,
  );

  const robustnessSamples = [
    (): Achievement => {
      const twoLags = rerun(input, run, { secondLags: true }, trace);
      const students = buildClassrooms(panel, twoLags, settings, classrooms.sample.scale);
      return new Achievement(
        "two-lags",
        students,
        buildPreviousYearPredictors(students, loadCoreEstimates(twoLags, "robustness")),
      );
    },
    (): Achievement =>
      new Achievement("new-principal", classrooms, teacherPredictors, createNewPrincipalFilter(classrooms)),
    (): Achievement =>
      new Achievement(
        "random-assignment",
        classrooms,
        teacherPredictors,
        createRandomAssignmentFilter(classrooms, settings.assignmentTestLevel),
      ),
  ];
  const predictors = teacherPredictors.credentials.length > 0 ? "both" : "estimates";
  return {
    regressions,
    predictionErrors: errors,
    robustness: skipped.attemptEach("robustness", robustnessSamples, (build) => build().regress(predictors)),
  };
}
