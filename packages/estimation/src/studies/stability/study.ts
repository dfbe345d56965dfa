import type { StudyDefinition, StudyInput, Trace } from "../../registry/index.ts";
import { loadAnnualResults } from "../common/annual.ts";
import { SkippedAnalyses } from "../common/skipped-analyses.ts";
import type { History } from "../common/ratings.ts";
import { sortDistinct } from "../common/staff.ts";
import { formatPercent } from "../common/tables.ts";
import { computeWindowVariance, computeLaterCovariance, type Components } from "../persistence/process.ts";
import { measurePersistence, Split, type VarianceSplit } from "../persistence/split.ts";
import { computeLagCorrelations, groupPairsByLag } from "./correlations.ts";
import {
  stabilityResult,
  stabilitySettings,
  type LagCorrelation,
  type StabilityResult,
  type StabilitySettings,
} from "./schema.ts";
import { summariseExperienceBands, estimateSchoolShares } from "./spread.ts";
import { buildStabilityTables } from "./tables.ts";
import { toQuintiles, buildTransitionTable } from "./transitions.ts";
import { UNIT_KIND_DEFINITIONS } from "../../panel/index.ts";

export const stability: StudyDefinition<typeof stabilitySettings, typeof stabilityResult> = {
  name: "stability",
  title: "Stability",
  description:
    "How much annual results move from year to year, and how much of them lasts, fades or is error.",
  needsData: true,
  settings: stabilitySettings,
  result: stabilityResult,
  run: runStability,
  tables: buildStabilityTables,
};

function runStability(input: StudyInput, settings: StabilitySettings, trace: Trace): StabilityResult {
  const {
    panel,
    unitKind,
    subject,
    labels,
    histories: subjectHistories,
    otherSubjects,
    loadSubject,
  } = loadAnnualResults(input, settings, trace);
  const skipped = new SkippedAnalyses();
  if (otherSubjects.length === 0) skipped.record("betweenSubjects", "The data has no other subject.");
  const others = skipped.attemptEach("betweenSubjects", otherSubjects, loadSubject);

  trace.progress({ phase: "report", message: "Comparing years" });
  const ratings = subjectHistories.flat();
  const windows = sortDistinct(settings.windows);
  const correlate = (part: string, later: History[]): LagCorrelation[] =>
    skipped
      .attemptEach(part, windows, (window) => computeLagCorrelations(subjectHistories, later, window))
      .flat();
  const persistence = measurePersistence(subjectHistories, settings);
  const split = (part: string, method: VarianceSplit["method"]): VarianceSplit | null =>
    skipped.attempt(part, () => new Split(persistence, method).describe(windows));
  const components = split("components", "minimum-distance");
  const correlations = correlate("correlations", subjectHistories).map((row) => ({
    ...row,
    fitted: components && computeImpliedCorrelation(components, row),
  }));
  trace.record({
    name: "pair-years",
    description:
      "Averaged each unit's grades within a year, and paired its results with those of later years.",
    rowsIn: ratings.length,
    rowsOut: correlations.reduce(
      (total, { window, pairs }) => total + (window === windows[0] ? pairs : 0),
      0,
    ),
    details: { units: subjectHistories.length, seed: settings.seed },
  });

  const quintiles = toQuintiles(subjectHistories);
  const moves = groupPairsByLag(quintiles, quintiles, 1);
  const bands = sortDistinct(settings.experienceBands);
  // The units of a ratings file may be teachers.
  const areInstitutions = unitKind !== "rated" && !UNIT_KIND_DEFINITIONS[unitKind].isPerson;
  return {
    meaning: describeResult(correlations, components),
    unitKind,
    subject,
    labels,
    units: subjectHistories.length,
    unitYears: ratings.length,
    correlations,
    betweenSubjects: others.flatMap((other) => correlate("betweenSubjects", other)),
    transitions: [
      ...skipped.attemptEach("transitions", sortDistinct(settings.transitionLags), (lag) =>
        buildTransitionTable(moves.get(lag), subject, lag),
      ),
      ...skipped.attemptEach("transitions", others, (other) =>
        buildTransitionTable(
          groupPairsByLag(quintiles, toQuintiles(other), 1).get(0),
          other[0][0].subject,
          0,
        ),
      ),
    ],
    experience: areInstitutions
      ? []
      : skipped
          .attemptEach("experience", ["overall", "district", "school"] as const, (kind) =>
            summariseExperienceBands(panel, ratings, kind, bands),
          )
          .flat(),
    schoolShares: areInstitutions
      ? null
      : skipped.attempt("schoolShares", () => estimateSchoolShares(ratings)),
    components,
    conservative: split("conservative", "conservative"),
    liberal: split("liberal", "liberal"),
    missing: skipped.missing,
  };
}

function computeImpliedCorrelation(components: Components, { window, lag }: LagCorrelation): number {
  const spread = Math.sqrt(computeWindowVariance(components, window) * computeWindowVariance(components, 1));
  return computeLaterCovariance(components, window, lag) / spread;
}

function describeResult(correlations: readonly LagCorrelation[], components: VarianceSplit | null): string {
  const nearest = correlations.at(0);
  if (!nearest) return "Too few units have results in more than one year to say how stable those are.";
  const { window, lag, r, pairs } = nearest;
  const agreement = `A ${window}-year result correlates ${r.toFixed(2)} with the result ${lag === 1 ? "a year" : `${lag} years`} later, over ${pairs} pairs.`;
  if (!components) return agreement;
  const formatShare = (part: number): string => formatPercent(part / computeWindowVariance(components, 1));
  const { persistent, persistentInterval, transient, error, errorMeasured } = components;
  const range = `${formatShare(persistentInterval.lower)} to ${formatShare(persistentInterval.upper)}`;
  return errorMeasured
    ? `${agreement} Of the variance in one year's results, ${formatShare(persistent)} lasts (${range}), ` +
        `${formatShare(transient)} is real but fades, and ${formatShare(error)} is sampling error.`
    : `${agreement} From ${range} of the variance in one year's results lasts; ` +
        "without standard errors, real change can be told from error only roughly.";
}
