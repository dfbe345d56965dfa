import type { Panel, UnitKind } from "../../panel/index.ts";
import type { Trace } from "../../results/trace.ts";
import { gatherCodes, requireRows } from "../../sample/index.ts";
import { PercentileHistogram, sumBy } from "../../statistics/index.ts";
import { selectComparableUnits } from "../annual/fit.ts";
import { buildNoSignalNotes, fitToDate } from "../annual/to-date.ts";
import type { ModelDefinition, ModelFit } from "../common/model-fit.ts";
import { buildScoreBlock, buildScoreGroups } from "../common/score-block.ts";
import { shrinkEffects } from "../common/shrinkage.ts";
import { type PercentileDetails, percentileDetails } from "./details.ts";
import { addPercentiles, addPercentileValues, computeRawEffect } from "./effects.ts";
import { buildFitNotes, describeTests } from "./goodness-of-fit.ts";
import { buildPercentileSample } from "./sample.ts";
import { type PercentileSettings, schoolPercentileSettings, teacherPercentileSettings } from "./settings.ts";
import { computeStudentPercentiles } from "./students.ts";

type Settings = typeof schoolPercentileSettings | typeof teacherPercentileSettings;

const SIGNAL_ABOUT_BASELINE = "The mean square of all units' effects, less their mean sampling variance.";

function defineModel(
  unitKind: UnitKind,
  title: string,
  settings: Settings,
  priority: number,
): ModelDefinition<Settings, PercentileDetails> {
  return {
    name: `${unitKind}-percentile`,
    title,
    description: `The median and mean growth percentile of a ${unitKind}'s students, each ranked among students with the same earlier scores.`,
    unitKind,
    settings,
    details: percentileDetails,
    addedColumns: [
      "medianSgp",
      "medianSgpLower",
      "medianSgpUpper",
      "meanSgp",
      "meanSgpSe",
      "meanSgpLower",
      "meanSgpUpper",
      "meanAchievement",
    ],
    presentation: { priority, isForecast: false, sections: ["cells", "percentileTests"] },
    fit: (panel, parsedSettings, trace) => fitPercentiles(panel, unitKind, parsedSettings, trace),
  };
}

export const teacherPercentile = defineModel(
  "teacher",
  "Teachers' growth percentiles",
  teacherPercentileSettings,
  21,
);
export const schoolPercentile = defineModel(
  "school",
  "Schools' growth percentiles",
  schoolPercentileSettings,
  20,
);
export const districtPercentile = defineModel(
  "district",
  "Districts' growth percentiles",
  schoolPercentileSettings,
  22,
);

function fitPercentiles(
  panel: Panel,
  unitKind: UnitKind,
  settings: PercentileSettings,
  trace: Trace,
): ModelFit<PercentileDetails> {
  const candidates = buildPercentileSample(panel, settings, trace);
  const results = computeStudentPercentiles(candidates, settings, trace);
  const sample = { ...candidates, rows: candidates.tracker.listKeptRows() };
  requireRows([sample]);
  const { subject, rows } = sample;
  const links = selectComparableUnits(sample, unitKind, settings, trace);
  requireRows([sample]);
  const block = addPercentiles(buildScoreBlock(sample, links), results);

  const hasBaseline = settings.baselineYears.length > 0;
  const raws = buildScoreGroups(block).map(computeRawEffect);
  const cells = Array.from(Map.groupBy(raws, ({ year, grade }) => `${year} ${grade}`).values(), (units) =>
    shrinkEffects(units, {
      rawDescription: "The mean of the normal quantiles of the students' percentiles.",
      // A whole year can differ from its baseline, so the effects' spread is taken about the baseline's 0.
      ...(hasBaseline && {
        spread: sumBy(units, ({ raw }) => raw * raw) / units.length,
        signalDescription: SIGNAL_ABOUT_BASELINE,
      }),
    }),
  );
  trace.record({
    name: "shrink",
    description: `Took each ${unitKind}'s median and mean percentile, and shrank the mean of their normal quantiles.`,
    rowsIn: sample.tracker.kept,
    rowsOut: raws.length,
  });
  const annual = cells.flatMap(({ effects }) => effects);
  const toDate = fitToDate(annual, trace);
  const histogram = new PercentileHistogram();
  const percentileTests = describeTests(sample, results);
  const comparisonCells = cells.map(({ effects, signal, noise }) => ({
    subject,
    year: effects[0].groups[0].year,
    grade: effects[0].grade,
    students: sumBy(effects, ({ students }) => students),
    units: effects.length,
    signal,
    noise,
    correctedForTestError: false,
  }));
  return {
    effects: [...annual, ...toDate.effects].map((effect) => addPercentileValues(effect, histogram)),
    samples: [sample],
    blocks: [block],
    coverage: { span: "year", byGrade: true, leadYears: 1 },
    students: {
      rows,
      columns: { sgp: gatherCodes(results.percentile, rows), order: gatherCodes(results.order, rows) },
    },
    summary: {
      cells: comparisonCells,
      percentileTests,
      variances: toDate.variances,
      labels: [
        hasBaseline
          ? `growth percentiles, baseline ${settings.baselineYears.join("+")}`
          : "growth percentiles, not adjusted for students' background",
      ],
      notes: [
        ...buildFitNotes(subject, percentileTests),
        ...buildNoSignalNotes(comparisonCells),
        ...toDate.notes,
      ],
    },
  };
}
