import type { Panel } from "../../panel/index.ts";
import type { Trace } from "../../results/trace.ts";
import { buildGrowthSample } from "../../sample/index.ts";
import { sumBy } from "../../statistics/index.ts";
import { SCORE_TRACKING_NOTE, summariseTestErrors } from "../../test-error/index.ts";
import { computeVarianceShares } from "../common/mixed.ts";
import {
  createStep,
  createYearStep,
  type Derivation,
  type FittedEffect,
  type ModelDefinition,
  type ModelFit,
} from "../common/model-fit.ts";
import { listRegressionCoefficients } from "../common/regression.ts";
import { computePooledWeights } from "../common/pooling.ts";
import { driftDetails, type DriftDetails } from "./details.ts";
import { fitDrift, type DriftFit } from "./fit.ts";
import type { Forecast, TeacherYear } from "./forecast.ts";
import { driftSettings, type DriftSettings } from "./settings.ts";

const NO_AUTOCOVARIANCE_REASON =
  "Teachers' results in one year say nothing about their other years in this data.";

export const teacherDrift: ModelDefinition<typeof driftSettings, DriftDetails> = {
  name: "teacher-drift",
  title: "Teacher forecasts",
  description:
    "A forecast of each teacher's year from that teacher's other years, in which nearer years count for more.",
  unitKind: "teacher",
  settings: driftSettings,
  details: driftDetails,
  presentation: { priority: 5, isForecast: true, sections: ["autocovariances"] },
  fit: fitForecasts,
};

function fitForecasts(panel: Panel, settings: DriftSettings, trace: Trace): ModelFit<DriftDetails> {
  const sample = buildGrowthSample(panel, settings, trace);
  const drift = fitDrift(sample, settings, trace);
  const { years, sets, variances, regression, lags } = drift;
  const effects: FittedEffect[] = [];
  years.forEach((target, i) => {
    const forecast = drift.forecast(
      i,
      (year) => year < target.year && year > target.year - settings.leaveOut,
    );
    if (forecast) effects.push(sets.assignSet(buildForecastEffect(target, forecast, drift)));
  });
  trace.record({
    name: "forecast",
    description: "Forecast each teacher's year from their other years, by the best linear predictor.",
    rowsIn: years.length,
    rowsOut: effects.length,
    excluded: [{ reason: "no other year", rows: years.length - effects.length }],
    details: { "years left out": settings.leaveOut },
  });
  const { testErrors, labels } = summariseTestErrors(drift.testErrors.listTests());
  return {
    effects,
    samples: [sample],
    blocks: drift.blocks,
    coverage: {
      span: "year",
      byGrade: false,
      leadYears: 1,
      usedButUnrated: "A forecast rests on the teacher's other years, and there are none to use.",
    },
    summary: {
      testErrors,
      labels: drift.separable ? labels : ["teacher and class variance combined", ...labels],
      notes: [...buildNotes(drift), ...sets.notes],
      droppedTerms: [...regression.dropped],
      variances: computeVarianceShares(
        new Map(Object.entries(variances).filter(([name]) => drift.separable || name !== "class")),
      ),
      coefficients: listRegressionCoefficients(regression, {
        subject: sample.subject,
        year: null,
        grade: null,
      }),
      autocovariances: [
        { lag: 0, covariance: variances.teacher, pairs: years.length, estimated: true },
        ...lags,
      ],
    },
  };
}

function hasPositiveAutocovariance({ lags }: DriftFit): boolean {
  return lags[0].covariance > 0;
}

function buildForecastEffect(target: TeacherYear, forecast: Forecast, drift: DriftFit): FittedEffect {
  const { estimate, se, sources } = forecast;
  const isReported = hasPositiveAutocovariance(drift);
  return {
    unit: target.teacher,
    span: "year",
    year: target.year,
    grade: null,
    students: sumBy(sources, ({ students }) => students),
    raw: null,
    rawSe: null,
    estimate: isReported ? estimate : null,
    se: isReported ? se : null,
    reliability: isReported ? 1 - (se * se) / drift.variances.teacher : null,
    withheld: isReported ? null : NO_AUTOCOVARIANCE_REASON,
    connectedSet: null,
    groups: sources.flatMap(({ classes }) => classes),
    ownGroups: target.classes,
    derive: () => deriveForecast(forecast, isReported),
  };
}

function deriveForecast({ estimate, sources, weights }: Forecast, isReported: boolean): Derivation {
  const results = sources.flatMap(({ year, mean, errorVariance }) => [
    createYearStep("Result in", year, "The mean growth of the year's classes, weighted by precision.", mean),
    createYearStep("Error variance in", year, "1 over the sum of those precisions.", errorVariance),
  ]);
  const weighting = [
    ...sources.map(({ year }, i) =>
      createYearStep(
        "Weight of",
        year,
        "From how the years covary with each other and with the year forecast.",
        weights[i],
      ),
    ),
    createStep("Estimate", "The sum of each year's result times its weight.", estimate),
  ];
  return {
    weights: sources.flatMap(({ pooled }, i) =>
      computePooledWeights(pooled).map((share) => (isReported ? share * weights[i] : 0)),
    ),
    steps: isReported ? [...results, ...weighting] : results,
  };
}

function buildNotes(drift: DriftFit): string[] {
  const messages: string[] = [];
  if (drift.regression.isScoreTracked) messages.push(`${SCORE_TRACKING_NOTE}.`);
  if (!drift.separable)
    messages.push(
      "No teacher has two classes in a year, so teacher and class variance are one term, and standard errors use their sum.",
    );
  if (drift.shortfall > 0)
    messages.push(
      `The covariances between years were not positive definite, so the teachers' variance was raised by ${drift.shortfall.toPrecision(2)}.`,
    );
  if (!hasPositiveAutocovariance(drift)) messages.push(`Forecasts are withheld. ${NO_AUTOCOVARIANCE_REASON}`);
  return messages;
}
