import { ChalklineError } from "../../errors/index.ts";
import { Trace, type SourceRun, type StudyDefinition, type StudyInput } from "../../registry/index.ts";
import { buildAnnualSample } from "../../expected-scores/index.ts";
import { schoolYearSettings } from "../../models/annual/settings.ts";
import { DEFAULT_COVARIATES } from "../../sample/index.ts";
import { estimateProportion } from "../common/clustered.ts";
import { SkippedAnalyses } from "../common/skipped-analyses.ts";
import {
  resolveAnnualRun,
  describeRun,
  fitRun,
  recordRun,
  requirePanel,
  listRunSubjects,
} from "../common/source.ts";
import { formatPercent } from "../common/tables.ts";
import { chooseRatings, comparePair, computeSpreadByUnit } from "./agreement.ts";
import { detectTestCeilings } from "./ceilings.ts";
import { compareCorrection, type CorrelateRatings } from "./correction.ts";
import { correlateWithComposition, linkSample, measurePoverty, measurePriorScore } from "./composition.ts";
import {
  sensitivityResult,
  sensitivitySettings,
  type SensitivityResult,
  type SensitivitySettings,
} from "./schema.ts";
import { buildSensitivityTables } from "./tables.ts";

const OTHER_MODELS = {
  teacher: ["teacher-year", "teacher-hlm"],
  school: ["school-year", "school-cohort"],
  district: ["district-year"],
};

/** The measures that states mandate. */
const STATE_MODELS = {
  teacher: ["teacher-percentile", "teacher-layered"],
  school: ["school-percentile"],
  district: ["district-percentile"],
};

export const sensitivity: StudyDefinition<typeof sensitivitySettings, typeof sensitivityResult> = {
  name: "sensitivity",
  title: "Sensitivity",
  description: "Compares several runs unit by unit, to show whose rating depends on the choice of model.",
  needsData: true,
  sourceRuns: "several",
  settings: sensitivitySettings,
  result: sensitivityResult,
  run: runSensitivity,
  tables: buildSensitivityTables,
};

function runSensitivity(input: StudyInput, settings: SensitivitySettings, trace: Trace): SensitivityResult {
  const panel = requirePanel(input);
  const skipped = new SkippedAnalyses();
  const runs =
    input.runs.length > 1
      ? input.runs.map((run) => recordRun(run, trace))
      : fitAlternativeRuns(input, settings, skipped, trace);
  const { unitKind } = runs[0].result;
  if (runs.some(({ result }) => result.unitKind !== unitKind))
    throw new ChalklineError("INVALID_SETTINGS", "Runs on teachers cannot be compared with runs on schools.");

  trace.progress({ phase: "report", message: "Comparing runs" });
  const ratings = runs.map(({ result }) => chooseRatings(result, settings.year));
  const subjects = [...new Set(runs.flatMap((run) => listRunSubjects(run, panel)))];
  const usesAllScores = runs.some((run) => (run.settings.priorScores ?? "previous-year") !== "previous-year");
  // The loosest rules, so that every run is correlated with the same students.
  const linkedSamples = skipped.attemptEach("ceilings", subjects, (subject) => {
    const rules = schoolYearSettings.parse({
      subject,
      otherSubjectPrior: false,
      twoYearGrowth: true,
      correctTestError: false,
      priorScores: usesAllScores ? "auto" : "previous-year",
    });
    return linkSample(buildAnnualSample(panel, rules, new Trace()).sample, unitKind);
  });
  const pairs = runs.flatMap((_, second) => runs.slice(0, second).map((_, first) => [first, second]));
  const compared = computeSpreadByUnit(ratings);
  const dependent = compared.filter(({ levelSteps }) => levelSteps >= settings.levelSteps);
  trace.record({
    name: "match-units",
    description: "Took one rating for each unit from each run, and matched them by unit.",
    rowsIn: ratings.reduce((total, { size }) => total + size, 0),
    rowsOut: compared.length,
  });

  const correlate: CorrelateRatings = (run, runRatings) => {
    const runSamples = linkedSamples.filter(({ sample }) =>
      listRunSubjects(run, panel).includes(sample.subject),
    );
    return {
      intake: skipped.attempt("runs.intake", () =>
        correlateWithComposition(runSamples, runRatings, measurePriorScore),
      ),
      poverty: skipped.attempt("runs.poverty", () =>
        correlateWithComposition(runSamples, runRatings, measurePoverty),
      ),
    };
  };
  const findings = {
    unitKind,
    runs: runs.map((run, i) => ({
      run: i + 1,
      label: describeRun(run, input.engineVersion),
      labels: run.result.summary.labels,
      units: ratings[i].size,
      ...correlate(run, ratings[i]),
    })),
    pairs: skipped.attemptEach("pairs", pairs, ([first, second]) => comparePair(ratings, first, second)),
    dependentShare: compared.length > 0 ? estimateProportion(dependent.length, compared.length) : null,
    dependentUnits: dependent.slice(0, settings.listedUnits),
    correction: settings.compareCorrection
      ? skipped.attempt("correction", () =>
          compareCorrection({ ...input, runs }, settings.year, correlate, trace),
        )
      : null,
    ceilings: linkedSamples.flatMap(({ sample }) => detectTestCeilings(sample, settings)),
    missing: skipped.missing,
  };
  if (compared.length === 0) skipped.record("dependentShare", "No unit is rated by two runs.");
  return { meaning: describeResult(findings), ...findings };
}

/** One run, the same without covariates, and the other models of the same units. */
function fitAlternativeRuns(
  input: StudyInput,
  settings: SensitivitySettings,
  skipped: SkippedAnalyses,
  trace: Trace,
): SourceRun[] {
  const panel = requirePanel(input);
  const first = resolveAnnualRun(input, settings, trace);
  const { unitKind } = first.result;
  const [subject] = listRunSubjects(first, panel);
  const removeCovariates = DEFAULT_COVARIATES.filter((name) => panel.scores.attributes.has(name));
  const alternatives = [
    ...(removeCovariates.length > 0 ? [{ model: `${unitKind}-year`, changes: { removeCovariates } }] : []),
    ...[...OTHER_MODELS[unitKind], ...(settings.compareStateModels ? STATE_MODELS[unitKind] : [])]
      .filter((model) => model !== first.model)
      .map((model) => ({ model, changes: {} })),
  ];
  return [
    first,
    ...skipped.attemptEach("runs", alternatives, ({ model, changes }) =>
      fitRun(model, input, { subject, ...changes }, trace),
    ),
  ];
}

function describeResult({
  unitKind,
  runs,
  pairs,
  dependentShare,
  ceilings,
}: Omit<SensitivityResult, "meaning">): string {
  const capped = ceilings.filter(({ hasCeiling }) => hasCeiling).length;
  const tests =
    capped > 0
      ? `Of ${ceilings.length} tests, ${capped} ${capped === 1 ? "has" : "have"} a ceiling that can hide the growth of the best students.`
      : "No test shows a ceiling.";
  if (pairs.length === 0 || !dependentShare)
    return `No two runs rate enough of the same ${unitKind}s to be compared. ${tests}`;
  const weakest = Math.min(...pairs.map(({ rankCorrelation }) => rankCorrelation.value));
  return (
    `Across ${runs.length} runs, ranks correlate at least ${weakest.toFixed(2)}, and the growth level of ` +
    `${formatPercent(dependentShare.value)} of ${unitKind}s depends on the run. ${tests}`
  );
}
