import { ChalklineError } from "../../errors/index.ts";
import { NO_GRADE, type Panel, toNullableGrade } from "../../panel/index.ts";
import type { Trace } from "../../results/trace.ts";
import { selectSubjectScores } from "../../sample/index.ts";
import { sumBy } from "../../statistics/index.ts";
import type { ModelDefinition, ModelFit } from "../common/model-fit.ts";
import { computeCalibration, type ProjectionTask } from "./calibration.ts";
import { chooseCutScore } from "./cut-scores.ts";
import { type ProjectionDetails, projectionDetails } from "./details.ts";
import { NormalScores, type TestDistribution } from "./normal-scores.ts";
import { fitProjector, MIN_TRAINING_STUDENTS, type ProjectionData, type Projector } from "./projector.ts";
import { type ProjectionSettings, projectionSettings } from "./settings.ts";
import {
  buildProjections,
  buildStudentResults,
  listPresentStudents,
  type StudentProjection,
} from "./students.ts";

export const projection: ModelDefinition<typeof projectionSettings, ProjectionDetails> = {
  name: "projection",
  title: "Students' projections",
  description:
    "Each student's chance of reaching a cut score on a later test. It rates no teacher or school.",
  unitKind: "school",
  settings: projectionSettings,
  details: projectionDetails,
  presentation: { priority: 23, isForecast: true, sections: ["projection"] },
  fit: fitProjection,
};

interface FinishedTask extends ProjectionTask {
  readonly projector: Projector;
  readonly projections: StudentProjection[];
}

function fitProjection(
  panel: Panel,
  settings: ProjectionSettings,
  trace: Trace,
): ModelFit<ProjectionDetails> {
  const scored = selectSubjectScores(panel, { ...settings, enrolmentColumns: [] }, trace);
  const data = { ...scored, normalScores: new NormalScores(panel, scored.scale) };
  const year = scored.scale.lastYear;
  checkSettings(data, settings);

  const tasks: FinishedTask[] = [];
  const notes: string[] = [];
  let studentCount = 0;
  for (const [presentGrade, rows] of listPresentStudents(data, year)) {
    trace.progress({ phase: "fit", message: `Projecting grade ${presentGrade}` });
    const test = findTargetTest(data, presentGrade, settings);
    if (!test) continue;
    studentCount += rows.length;
    const task = { test, presentGrade, cutScore: chooseCutScore(panel, test, settings).cutScore };
    const projector = fitProjector(data, test, presentGrade);
    if (projector?.predictors.some(({ grade }) => grade === presentGrade))
      tasks.push({
        ...task,
        projector,
        projections: buildProjections(data, task, projector, rows, settings),
      });
    else
      notes.push(
        `Grade ${presentGrade} has no projections: they need ${MIN_TRAINING_STUDENTS} students, and half of those who took the target test in ${year}, to have a grade ${presentGrade} score from the five years before.`,
      );
  }
  const projections = tasks.flatMap((task) => task.projections);
  if (projections.length === 0)
    throw new ChalklineError(
      "INSUFFICIENT_DATA",
      notes.join(" ") || `No student of ${year} is in a grade below a ${settings.subject} test of that year.`,
    );
  trace.record({
    name: "project",
    description:
      "Projected each student of the latest year from their normal scores, by the covariance of those who took the target test.",
    rowsIn: studentCount,
    rowsOut: projections.length,
    excluded: [{ reason: "no score that predicts the target test", rows: studentCount - projections.length }],
    details: { year, grades: tasks.map(({ presentGrade }) => presentGrade).join(", ") },
  });

  const calibration = computeCalibration(data, tasks);
  if (!calibration) notes.push(`There is no calibration, since no projection can be made without ${year}.`);
  const targets = Array.from(
    Map.groupBy(tasks, ({ test }) => test),
    ([test, ofTest]) => {
      const students = ofTest.flatMap((task) => task.projections);
      return {
        grade: toNullableGrade(panel.scores.grade[test.rows[0]]),
        ...chooseCutScore(panel, test, settings),
        students: students.length,
        expectedShare: sumBy(students, ({ probability }) => probability) / students.length,
      };
    },
  );
  return {
    effects: [],
    samples: [
      { ...scored, rows: scored.tracker.listKeptRows(), priors: [], covariates: [], labels: [], notes },
    ],
    blocks: [],
    // No year has estimates, so no unit is listed as unrated.
    coverage: { span: "year", byGrade: true, leadYears: Infinity },
    students: buildStudentResults(projections),
    summary: {
      converged: tasks.every(({ projector }) => projector.converged),
      projection: { year, targets: targets.filter(({ students }) => students > 0), calibration },
    },
  };
}

function checkSettings(
  { normalScores, scale, subjectCode }: ProjectionData,
  settings: ProjectionSettings,
): void {
  const { subject, grade, cutScore, likelyFrom, unlikelyBelow } = settings;
  const hasTest = (testGrade: number): boolean =>
    normalScores.findTest(scale.lastYear, subjectCode, testGrade) !== undefined;
  if (likelyFrom < unlikelyBelow)
    throw new ChalklineError(
      "INVALID_SETTINGS",
      `likelyFrom=${likelyFrom} must be at least unlikelyBelow=${unlikelyBelow}.`,
    );
  if (grade !== null && !hasTest(grade))
    throw new ChalklineError(
      "INSUFFICIENT_DATA",
      `The latest year, ${scale.lastYear}, has no ${subject} test in grade ${grade}.`,
    );
  if (cutScore !== null && grade === null && !hasTest(NO_GRADE))
    throw new ChalklineError(
      "INVALID_SETTINGS",
      `cutScore=${cutScore} needs a grade, since each grade has its own scale.`,
    );
}

/** The test of `settings.grade`, or else the subject's first after `presentGrade`. */
function findTargetTest(
  { normalScores, scale, subjectCode }: ProjectionData,
  presentGrade: number,
  { grade, cutScore }: ProjectionSettings,
): TestDistribution | undefined {
  const onlyGrade = grade ?? (cutScore === null ? null : NO_GRADE);
  for (let candidate = presentGrade + 1; candidate <= NO_GRADE; candidate++) {
    const test = normalScores.findTest(scale.lastYear, subjectCode, candidate);
    if (test && (onlyGrade ?? candidate) === candidate) return test;
  }
  return undefined;
}
