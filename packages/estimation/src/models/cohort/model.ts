import { ChalklineError } from "../../errors/index.ts";
import { MISSING, type Panel } from "../../panel/index.ts";
import { Trace } from "../../results/trace.ts";
import { findOtherCoreSubject, requireRows, type GrowthSample, type Scale } from "../../sample/index.ts";
import { sumBy } from "../../statistics/index.ts";
import { summariseTestErrors, TestErrors } from "../../test-error/index.ts";
import { listMixedCoefficients, getVariances, computeVarianceShares } from "../common/mixed.ts";
import type { Coverage, ModelDefinition, ModelFit } from "../common/model-fit.ts";
import { listRegressionCoefficients } from "../common/regression.ts";
import { buildScoreGroups, type ScoreBlock, type ScoreGroup } from "../common/score-block.ts";
import { cohortDetails, type CohortDetails } from "./details.ts";
import { fitAllCohorts, fitEachCohort } from "./fit.ts";
import { computeGeneralizability } from "./generalizability.ts";
import { computeQuartileChanges, type SubjectCohorts } from "./quartiles.ts";
import { buildCohortBlock, SCORES_PER_STUDENT } from "./sample.ts";
import { cohortSettings, type CohortSettings } from "./settings.ts";
import { buildCohortDesign } from "./slopes.ts";

export const schoolCohort: ModelDefinition<typeof cohortSettings, CohortDetails> = {
  name: "school-cohort",
  title: "Schools by cohort",
  description:
    "A school's effect on each cohort that it took through two grades, over all cohorts, and how many cohorts a reliable figure takes.",
  unitKind: "school",
  settings: cohortSettings,
  details: cohortDetails,
  presentation: { priority: 3, isForecast: false, sections: ["cohorts"] },
  fit: fitCohorts,
};

interface SubjectFit {
  readonly groups: readonly ScoreGroup[];
  readonly design: ReturnType<typeof buildCohortDesign>;
  readonly errors: TestErrors;
  readonly perCohort: ReturnType<typeof fitEachCohort>;
  readonly block: ScoreBlock;
}

/** Fits each cohort in `settings.subject`. The other subject's run compares its own cohorts with these. */
function fitSubject(panel: Panel, settings: CohortSettings, trace: Trace, sharedScale?: Scale): SubjectFit {
  return trace.memoize(`cohorts ${JSON.stringify(settings)}`, () => {
    const block = buildCohortBlock(panel, settings, trace, sharedScale);
    requireRows([block.sample]);
    const groups = buildScoreGroups(block, SCORES_PER_STUDENT);
    const errors = new TestErrors(block.sample, settings);
    const design = buildCohortDesign(block, settings.firstGrade, errors);
    errors.record(trace);
    const perCohort = fitEachCohort(groups, design, settings, (fraction) =>
      trace.progress({ phase: "fit", message: "Fitting each cohort", fraction }),
    );
    return { block, groups, design, errors, perCohort };
  });
}

function fitCohorts(panel: Panel, settings: CohortSettings, trace: Trace): ModelFit<CohortDetails> {
  const { block, groups, design, errors, perCohort } = fitSubject(panel, settings, trace);
  const { sample } = block;
  const { subject } = sample;
  const { slopes } = design;
  const { testErrors, labels } = summariseTestErrors(errors.listTests());

  const all = fitAllCohorts(groups, design, {
    maxIterations: settings.maxIterations,
    onProgress: trace.progress,
  });
  const fits = [...perCohort.fits, all];
  const effects = fits.flatMap((fit) => fit.effects);
  const cohorts = new Set(groups.map(({ year }) => year)).size;
  trace.record({
    name: "mixed-models",
    description: "Fitted a mixed model by REML to each cohort, and one to all cohorts together.",
    rowsIn: block.row.length,
    rowsOut: effects.length,
    details: { cohorts, schools: all.effects.length },
  });

  const variances = getVariances(all.mixed);
  const students = sumBy(groups, (group) => group.students) / groups.length;
  const repeated = variances.has("cohortSchool");
  const unrepeated =
    "No school has two cohorts, so a school's effect cannot be told from its cohort's, and G and Φ are unknown.";
  return {
    effects,
    samples: [sample],
    blocks: [block],
    coverage: buildCohortCoverage(panel, settings),
    summary: {
      converged: fits.every(({ mixed }) => mixed.converged),
      singular: all.mixed.singular,
      objective: all.mixed.objective,
      testErrors,
      labels: repeated ? labels : ["one cohort", ...labels],
      notes: [...perCohort.notes, ...all.mixed.notes, ...(repeated ? [] : [unrepeated])],
      droppedTerms: [
        ...new Set([...(slopes?.dropped ?? []), ...fits.flatMap(({ mixed }) => mixed.droppedTerms)]),
      ],
      variances: computeVarianceShares(variances),
      coefficients: [
        ...fits.flatMap(({ mixed, year }) => listMixedCoefficients(mixed, subject, year)),
        ...(slopes ? listRegressionCoefficients(slopes, { subject, year: null, grade: null }) : []),
      ],
      generalizability: repeated ? computeGeneralizability(variances, { cohorts, students }, settings) : null,
      cohorts: perCohort.fits.map((fit) => ({
        year: fit.year ?? 0,
        students: fit.mixed.observations / SCORES_PER_STUDENT,
        schools: fit.effects.length,
        variances: computeVarianceShares(getVariances(fit.mixed)),
      })),
      quartileChanges: computeQuartileChanges(
        { subject, fits: perCohort.fits },
        fitOtherSubjectCohorts(sample, settings, trace),
      ),
    },
  };
}

function fitOtherSubjectCohorts(
  primarySample: GrowthSample,
  settings: CohortSettings,
  trace: Trace,
): SubjectCohorts | null {
  const code = settings.compareSubjects ? findOtherCoreSubject(primarySample) : MISSING;
  if (code === MISSING) return null;
  const subject = primarySample.panel.ids.subjects[code];
  // No estimate depends on these fits, so their lineage goes to a discarded Trace.
  const otherTrace = new Trace(
    ({ fraction = 0 }) => trace.progress({ phase: "report", message: `Comparing with ${subject}`, fraction }),
    trace.cache,
  );
  const { panel, scale } = primarySample;
  try {
    return { subject, fits: fitSubject(panel, { ...settings, subject }, otherTrace, scale).perCohort.fits };
  } catch (error) {
    // The comparison is optional, so too little data in the other subject does not fail the run.
    if (error instanceof ChalklineError) return null;
    throw error;
  }
}

function buildCohortCoverage({ scores }: Panel, { firstGrade }: CohortSettings): Coverage {
  return {
    span: "year",
    byGrade: false,
    leadYears: 2,
    getYear: (row) => {
      const yearsLeft = firstGrade + 2 - scores.grade[row];
      return yearsLeft === 0 || yearsLeft === 1 ? scores.year[row] + yearsLeft : null;
    },
    usedButUnrated: "The cohort is too small for a model of its own.",
  };
}
