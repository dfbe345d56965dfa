import { ChalklineError } from "../../errors/index.ts";
import { fitMultivariateModel, VARIANCE_FLOOR, type MultivariateFit } from "../../mixed/index.ts";
import { MISSING, NO_GRADE, type Panel } from "../../panel/index.ts";
import { Trace } from "../../results/trace.ts";
import {
  buildNoSpreadNotes,
  findEarlierRow,
  findOtherCoreSubject,
  listLinks,
  ROW_STATUS,
  selectSubjectScores,
  type GrowthSample,
  type SubjectScores,
} from "../../sample/index.ts";
import type { ModelDefinition, ModelFit } from "../common/model-fit.ts";
import {
  buildCohortDesign,
  collectCohorts,
  getLinkTable,
  type Cohort,
  type CohortDesign,
} from "./cohorts.ts";
import { layeredDetails, type LayeredDetails } from "./details.ts";
import { LayeredEffects } from "./effects.ts";
import { layeredSettings, type LayeredSettings } from "./settings.ts";

export const teacherLayered: ModelDefinition<typeof layeredSettings, LayeredDetails> = {
  name: "teacher-layered",
  title: "Teachers, layered",
  description:
    "A teacher's effect in each grade and year, from all of a cohort's scores at once, in which earlier teachers' effects persist.",
  unitKind: "teacher",
  settings: layeredSettings,
  details: layeredDetails,
  presentation: { priority: 10, isForecast: false, sections: ["layeredCohorts"] },
  fit: fitLayered,
};

function fitLayered(panel: Panel, settings: LayeredSettings, trace: Trace): ModelFit<LayeredDetails> {
  const { sample, isUsed } = buildLayeredSample(panel, settings, trace);
  const { tracker, subjectCode } = sample;
  const { year, subject } = panel.scores;
  const results = new LayeredEffects(sample);
  const layeredCohorts: LayeredDetails["layeredCohorts"] = [];
  const cohorts = collectCohorts(panel, isUsed);
  const startsByShape = new Map<
    string,
    Pick<MultivariateFit, "variances" | "loadings" | "residualCovariance">
  >();
  cohorts.forEach((cohort, i) => {
    trace.progress({ phase: "fit", message: "Fitting each cohort", fraction: i / cohorts.length });
    const ownRows = cohort.rows.filter((row) => subject[row] === subjectCode);
    const testedYears = new Set<number>();
    for (const row of ownRows) testedYears.add(year[row]);
    const ratedYears = new Set(testedYears.values().filter((each) => testedYears.has(each - 1)));
    if (ratedYears.size === 0 || cohort.links.length === 0) {
      for (const row of ownRows)
        tracker.set(row, ratedYears.size === 0 ? ROW_STATUS.noPrior : ROW_STATUS.noTeacher);
      return;
    }
    const design = buildCohortDesign(panel, sample.scale.z, cohort, settings);
    const shape = JSON.stringify([design.outcomeCount, design.terms]);
    const fit = fitMultivariateModel(design, settings.maxIterations, startsByShape.get(shape));
    const { variances, loadings, residualCovariance } = fit;
    if (fit.converged) startsByShape.set(shape, { variances, loadings, residualCovariance });
    results.addCohort(cohort, design, fit, ratedYears);
    layeredCohorts.push(describeCohort(panel, cohort, design, fit));
  });
  tracker.record(trace, {
    name: "layered-models",
    description:
      "Fitted each cohort that was tested in two successive years by REML, with each teacher's effect layered on later scores.",
    details: { cohorts: layeredCohorts.length, persistence: settings.persistence },
  });

  const { effects, block } = results.build(settings.minStudents);
  const requirement = `${settings.minStudents} scored students, in a cohort that was also tested the year before`;
  if (effects.length === 0)
    throw new ChalklineError("INSUFFICIENT_DATA", `No ${sample.subject} teacher has ${requirement}.`);
  trace.record({
    name: "select-teachers",
    description: `Reported each teacher who has ${requirement}.`,
    rowsIn: tracker.kept,
    rowsOut: effects.length,
  });
  return {
    effects,
    samples: [sample],
    blocks: [block],
    coverage: {
      span: "year",
      byGrade: true,
      leadYears: 1,
      usedButUnrated: `A teacher needs ${requirement}.`,
    },
    summary: {
      converged: layeredCohorts.every(({ converged }) => converged),
      singular: layeredCohorts.some(({ variances }) => variances.some(({ variance }) => variance === 0)),
      objective: layeredCohorts.reduce((total, { objective }) => total + objective, 0),
      layeredCohorts,
    },
  };
}

/** Every graded score stays in, with or without a prior score. `isUsed` marks those of both subjects. */
function buildLayeredSample(
  panel: Panel,
  settings: LayeredSettings,
  trace: Trace,
): { sample: GrowthSample; isUsed: Uint8Array } {
  const own = selectSubjectScores(panel, settings, trace);
  // Throws if nothing links students to teachers.
  listLinks(panel, "teacher", new Int32Array());
  const otherCode = settings.jointSubjects ? findOtherCoreSubject(own) : MISSING;
  const subjects: SubjectScores[] = [own];
  if (otherCode !== MISSING)
    subjects.push(
      selectSubjectScores(
        panel,
        { ...settings, subject: panel.ids.subjects[otherCode] },
        new Trace(),
        own.scale,
      ),
    );
  const { grade, year, length } = panel.scores;
  const isUsed = new Uint8Array(length);
  for (const { tracker } of subjects)
    for (const row of tracker.listKeptRows())
      if (grade[row] === NO_GRADE) tracker.set(row, ROW_STATUS.outsideCohort);
      else isUsed[row] = 1;

  const rows = own.tracker.listKeptRows();
  const priorRows = new Int32Array(length).fill(MISSING);
  for (const row of rows) priorRows[row] = findEarlierRow(own, row, year[row] - 1, own.subjectCode);
  const priors = [{ name: `prior ${own.subject}`, rows: priorRows }];
  const notes = buildNoSpreadNotes(
    own,
    subjects.map(({ subjectCode }) => subjectCode),
  );
  return { sample: { ...own, rows, priors, covariates: [], labels: [], notes }, isUsed };
}

function describeCohort(
  panel: Panel,
  { rows, links, offset }: Cohort,
  design: CohortDesign,
  fit: MultivariateFit,
): LayeredDetails["layeredCohorts"][number] {
  const table = getLinkTable(panel);
  const firstYear = rows.reduce((first, row) => Math.min(first, panel.scores.year[row]), Infinity);
  return {
    firstYear,
    firstGrade: firstYear - offset,
    students: design.outcomes.length / design.outcomeCount,
    objective: fit.objective,
    converged: fit.converged,
    persistence: fit.loadings.slice(1),
    variances: fit.variances.map((variance, term) => ({
      subject: panel.ids.subjects[table.subject[links[design.termLinks[term]]]],
      grade: table.year[links[design.termLinks[term]]] - offset,
      teachers: design.levelTerms.filter((each) => each === term).length,
      variance: variance < 2 * VARIANCE_FLOOR ? 0 : variance,
    })),
  };
}
