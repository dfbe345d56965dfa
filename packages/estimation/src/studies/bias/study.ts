import { driftSettings, type DriftSettings } from "../../models/drift/settings.ts";
import type { StudyDefinition, StudyInput, Trace } from "../../registry/index.ts";
import { buildGrowthSample } from "../../sample/index.ts";
import { getRunTestErrorSettings } from "../../test-error/index.ts";
import type { Slope } from "../common/fields.ts";
import { SkippedAnalyses } from "../common/skipped-analyses.ts";
import { getDefaultSubject, findInputRun, requirePanel, getSampleSettings } from "../common/source.ts";
import { testBalance, chooseLeftOut } from "./balance.ts";
import { Forecasts } from "./forecasts.ts";
import { runLaggedTests } from "./lagged.ts";
import { biasResult, biasSettings, type BiasResult, type BiasSettings } from "./schema.ts";
import { runSwitchingTests } from "./switching.ts";
import { buildBiasTables } from "./tables.ts";

const PARTS = ["forecast", "switching", "balance", "lagged"];
const NULL_RESULTS = {
  forecast: null,
  switching: null,
  switchingGrowth: null,
  clusteredBy: null,
  balance: null,
  lagged: null,
};

export const bias: StudyDefinition<typeof biasSettings, typeof biasResult> = {
  name: "bias",
  title: "Bias",
  description:
    "Tests whether teachers' estimates forecast their effects, or reflect which students they were given.",
  needsData: true,
  settings: biasSettings,
  result: biasResult,
  run: runBias,
  tables: buildBiasTables,
};

function runBias(input: StudyInput, settings: BiasSettings, trace: Trace): BiasResult {
  const panel = requirePanel(input);
  const model = resolveModelSettings(input, settings, trace);
  const sample = buildGrowthSample(panel, model, trace);
  const leftOut = chooseLeftOut(panel, settings.leftOut);
  const skipped = new SkippedAnalyses();
  const commonFields = { subject: sample.subject, labels: [...sample.labels], missing: skipped.missing };

  const forecasts = skipped.attempt("forecast", () => new Forecasts(sample, model, trace));
  if (!forecasts) {
    const [{ reason }] = skipped.missing;
    for (const part of PARTS) skipped.record(part, reason);
    return {
      meaning: `No test of bias could run. ${reason}`,
      verdict: "inconclusive",
      ...NULL_RESULTS,
      ...commonFields,
    };
  }
  trace.progress({ phase: "report", message: "Testing for bias" });
  const forecast = skipped.attempt("forecast", () => forecasts.regress(forecasts.residuals));
  const switched = skipped.attempt("switching", () => runSwitchingTests(forecasts, settings));
  const switching = switched?.score ?? null;
  trace.record({
    name: "test-forecasts",
    description:
      "Forecast each teacher's year from their other years, and held students' results against that.",
    rowsIn: forecasts.drift.years.length,
    rowsOut: forecast?.observations ?? 0,
    excluded: [
      { reason: "no other year", rows: forecasts.drift.years.length - (forecast?.observations ?? 0) },
    ],
    details: { "changes in a school's grade": switching?.observations ?? 0 },
  });
  return {
    ...decideVerdict(forecast, switching, settings),
    forecast,
    switching,
    switchingGrowth: switched?.residual ?? null,
    clusteredBy: forecasts.clusteredBy,
    balance: skipped.attempt("balance", () => testBalance(sample, model, leftOut)),
    lagged: skipped.attempt("lagged", () => runLaggedTests(forecasts, skipped)),
    ...commonFields,
  };
}

/** The drift model's settings. An input run of another model supplies its sample settings. */
function resolveModelSettings(
  input: StudyInput,
  { subject, correctTestError }: BiasSettings,
  trace: Trace,
): DriftSettings {
  const run = findInputRun(input, { subject, unit: "teacher" }, trace);
  if (!run)
    return driftSettings.parse({
      subject: subject ?? getDefaultSubject(requirePanel(input)),
      correctTestError,
    });
  return driftSettings.parse({
    ...(run.model === "teacher-drift" ? run.settings : getSampleSettings(run)),
    ...getRunTestErrorSettings(run.settings, correctTestError),
  });
}

function decideVerdict(
  forecast: Slope | null,
  switching: Slope | null,
  { tolerance, mostUnseenBias }: BiasSettings,
): Pick<BiasResult, "meaning" | "verdict"> {
  const formatSlope = ({ slope, lower, upper }: Slope): string =>
    `${slope.toFixed(2)} (${lower.toFixed(2)} to ${upper.toFixed(2)})`;
  const phrases = [
    forecast && `${formatSlope(forecast)} in the teacher's own classes`,
    switching && `${formatSlope(switching)} across a grade when teachers come and go`,
  ].filter((phrase) => phrase !== null);
  if (phrases.length === 0)
    return { meaning: "Too few teachers have several years for a test of bias.", verdict: "inconclusive" };

  const lead = `For each unit of forecast, where 1 means no bias, scores rise ${phrases.join(", and ")}.`;
  const exceedsTolerance = (test: Slope | null): boolean =>
    test !== null && (test.upper < 1 - tolerance || test.lower > 1 + tolerance);
  if (exceedsTolerance(forecast) || exceedsTolerance(switching))
    return {
      meaning: `${lead} That is further from 1 than chance explains, so the estimates are biased forecasts of teachers' effects.`,
      verdict: "biased",
    };
  if (!switching || Math.max(1 - switching.lower, switching.upper - 1) > mostUnseenBias)
    return {
      meaning: `${lead} Only changes of staff can reveal lasting sorting of students, and this data has too few to rule it out.`,
      verdict: "inconclusive",
    };
  return {
    meaning: `${lead} Neither test finds bias, though bias within those intervals cannot be ruled out.`,
    verdict: "no-bias-found",
  };
}
