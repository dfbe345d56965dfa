import { ChalklineError } from "../../errors/index.ts";
import type { ModelResult } from "../../results/result.ts";
import type { StudyDefinition, StudyInput, Trace } from "../../registry/index.ts";
import { toFiniteOrNull } from "../../statistics/index.ts";
import type { StudyUnitKind } from "../common/fields.ts";
import { SkippedAnalyses } from "../common/skipped-analyses.ts";
import { isKnown, getRunRatings, type Rating } from "../common/ratings.ts";
import {
  resolveAnnualRun,
  selectImportedRatings,
  shouldReadRatingsFile,
  requirePanel,
} from "../common/source.ts";
import { downsampleForPlot } from "../common/downsample.ts";
import { checkLeverage } from "./leverage.ts";
import { checkEndpoints, checkUniformity, examinePercentiles, type Ranked } from "./percentiles.ts";
import {
  coherenceResult,
  coherenceSettings,
  type CoherenceCheck,
  type CoherenceResult,
  type CoherenceSettings,
  type Findings,
} from "./schema.ts";
import { buildCoherenceTables } from "./tables.ts";
import {
  checkDirection,
  checkNarrowing,
  hasBoth,
  listUpdates,
  buildRatingSeries,
  type Update,
} from "./updates.ts";

const FINDING_DESCRIPTIONS: Record<CoherenceCheck["check"], string> = {
  "percentile-uniformity": "groups have percentiles that are too uneven for rounding or chance to explain",
  "percentile-endpoints": "groups use both 0 and 100, which makes 101 percentiles",
  "update-direction": "multi-year ratings moved away from the new year's result",
  "interval-narrowing": "multi-year intervals widened although a year was added",
  "year-leverage": "years count for more or less than their sample size warrants",
};

export const coherence: StudyDefinition<typeof coherenceSettings, typeof coherenceResult> = {
  name: "coherence",
  title: "Coherence",
  description: "Checks that anyone's ratings obey the arithmetic of percentiles and of multi-year averages.",
  needsData: true,
  settings: coherenceSettings,
  result: coherenceResult,
  run: runCoherence,
  tables: buildCoherenceTables,
};

/** The two checks that a run's multi-year ratings must pass without exception. Neither runs if it has none. */
export function checkMultiYearRatings(result: ModelResult): CoherenceCheck[] {
  const series = buildRatingSeries(getRunRatings(result));
  return runUpdateChecks(listUpdates(series, result.summary.windowYears), new SkippedAnalyses());
}

function runCoherence(input: StudyInput, settings: CoherenceSettings, trace: Trace): CoherenceResult {
  const { unitKind, labels, ratings, ranked, windowYears } = readRatings(input, settings, trace);
  const subjects = [...new Set([...ratings, ...ranked].map(({ subject }) => subject))].sort();
  const skipped = new SkippedAnalyses();
  const groups = examinePercentiles(ranked, settings.falseAlarmRate);
  const series = buildRatingSeries(ratings);
  const updates = listUpdates(series, windowYears);
  let yearWeights: CoherenceResult["yearWeights"] = [];
  const checks = [
    runCheck("percentile-uniformity", skipped, () => checkUniformity(groups)),
    runCheck("percentile-endpoints", skipped, () => checkEndpoints(groups)),
    ...runUpdateChecks(updates, skipped),
    runCheck("year-leverage", skipped, () => {
      const leverage = checkLeverage(series, { ...settings, windowYears });
      yearWeights = leverage.weights;
      return leverage;
    }),
  ];
  trace.record({
    name: "check-coherence",
    description:
      "Paired each unit's successive ratings, and checked those updates and each group's percentiles.",
    rowsIn: ratings.length,
    rowsOut: updates.length,
    details: { "percentile groups": groups.length },
  });

  return {
    meaning: describeResult(checks, subjects),
    unitKind,
    subjects,
    labels,
    checks: checks.map((check) => ({ ...check, units: check.units.slice(0, settings.listedUnits) })),
    percentileGroups: groups.map(({ group }) => group),
    updates: downsampleForPlot(updates.filter(hasBoth("multiYear"))).map(({ before, after }) => ({
      pull: after.value - before.multiYear,
      change: after.multiYear - before.multiYear,
      seBefore: toFiniteOrNull(before.multiYearSe),
      seAfter: toFiniteOrNull(after.multiYearSe),
    })),
    yearWeights,
    missing: skipped.missing,
  };
}

function readRatings(
  input: StudyInput,
  settings: CoherenceSettings,
  trace: Trace,
): {
  unitKind: StudyUnitKind;
  labels: string[];
  ratings: Rating[];
  ranked: Ranked[];
  windowYears: number | null;
} {
  if (shouldReadRatingsFile(input, settings.source, "ratings")) {
    const ratings = selectImportedRatings(requirePanel(input), settings.subject, trace);
    const ranked = ratings
      .filter(({ percentile }) => isKnown(percentile))
      .map((rating) => ({ ...rating, estimate: rating.value, isMultiYear: false }));
    return { unitKind: "rated", labels: [], ratings, ranked, windowYears: settings.windowYears };
  }
  if (input.runs.length > 1)
    throw new ChalklineError("INVALID_SETTINGS", "The coherence study checks one run at a time.");
  const { result } = resolveAnnualRun(input, settings, trace);
  const ranked = result.estimates.flatMap(({ unitId, span, year, grade, estimate, percentile }) =>
    estimate === null || percentile === null
      ? []
      : { unitId, subject: result.subject, year, grade, estimate, percentile, isMultiYear: span !== "year" },
  );
  const { labels, windowYears } = result.summary;
  return { unitKind: result.unitKind, labels, ratings: getRunRatings(result), ranked, windowYears };
}

function runUpdateChecks(updates: readonly Update[], skipped: SkippedAnalyses): CoherenceCheck[] {
  return [
    runCheck("update-direction", skipped, () => checkDirection(updates)),
    runCheck("interval-narrowing", skipped, () => checkNarrowing(updates)),
  ];
}

function runCheck(
  check: CoherenceCheck["check"],
  skipped: SkippedAnalyses,
  run: () => Findings,
): CoherenceCheck {
  const outcome = skipped.attempt(check, run);
  if (!outcome) {
    const meaning = `Not run. ${skipped.missing[skipped.missing.length - 1].reason}`;
    return { check, ran: false, findings: 0, examined: 0, meaning, units: [] };
  }
  const { findings, examined, units } = outcome;
  return {
    check,
    ran: true,
    findings,
    examined,
    meaning: `${findings || "None"} of ${examined} ${FINDING_DESCRIPTIONS[check]}.`,
    units,
  };
}

function describeResult(checks: readonly CoherenceCheck[], subjects: readonly string[]): string {
  const ran = checks.filter((check) => check.ran);
  if (ran.length === 0)
    return "No check could run on these columns, so nothing is known of the ratings' coherence.";
  const failed = ran.filter(({ findings }) => findings > 0).map(({ check }) => check);
  const outcome =
    failed.length > 0
      ? `The ratings in ${subjects.join(", ")} fail ${failed.join(", ")}, which whoever made them should be asked to explain.`
      : `The ratings in ${subjects.join(", ")} pass every check that ran, which shows that they are consistent, not that they are accurate.`;
  return ran.length < checks.length
    ? `${outcome} Only ${ran.length} of the ${checks.length} checks could run.`
    : outcome;
}
