import { ChalklineError } from "../../errors/index.ts";
import type { ResultTable, StudyDefinition, Trace } from "../../registry/index.ts";
import type { Slope } from "../common/fields.ts";
import { describeSlope } from "../common/slope.ts";
import { buildLabelledRows, SLOPE_COLUMNS, toSlopeCells } from "../common/tables.ts";
import { countTracks, countStudentsPerTeacher } from "./cohort.ts";
import { BiasSimulation, YEARS } from "./simulation.ts";
import { biasLabResult, biasLabSettings, type BiasLabResult, type BiasLabSettings } from "./schema.ts";
import { forecastControllingLaggedGain, testTeacherEffects } from "./student-tests.ts";
import { runSweeps, computeSharedShockSlope } from "./sweeps.ts";

/** Ten times the paper's size. */
const MAX_TEACHERS = 400_000;
const MAX_STUDENTS = 40_000_000;

const LABELS = {
  randomized: "gain under random assignment",
  laggedGain: "lagged gain",
  laggedGainTrueEffect: "lagged gain, on the true effect",
  laggedScore: "prior score",
  forecast: "later gain (forecast)",
  forecastControllingLaggedGain: "later gain, controlling for lagged gain",
} as const;

type Regression = keyof typeof LABELS;

export const biasLab: StudyDefinition<typeof biasLabSettings, typeof biasLabResult> = {
  name: "bias-lab",
  title: "Bias laboratory",
  description: "Simulates teachers whose true effects are known, to show which tests of bias can be trusted.",
  needsData: false,
  settings: biasLabSettings,
  result: biasLabResult,
  run: (_, settings, trace) => runBiasLab(settings, trace),
  tables: buildTables,
};

function runBiasLab(settings: BiasLabSettings, trace: Trace): BiasLabResult {
  const teachers = countTracks(settings) * settings.teachersPerTrack;
  const studentsPerYear = teachers * countStudentsPerTeacher(settings);
  if (teachers > MAX_TEACHERS || studentsPerYear > MAX_STUDENTS)
    throw new ChalklineError(
      "LIMIT_EXCEEDED",
      `These settings make ${teachers} teachers and ${studentsPerYear} students a year. ` +
        `The limits are ${MAX_TEACHERS} and ${MAX_STUDENTS}.`,
    );

  const simulation = new BiasSimulation(settings, trace);
  trace.record({
    name: "simulate-cohorts",
    description: "Simulated each student's scores and averaged them by teacher and year.",
    rowsIn: YEARS * studentsPerYear,
    rowsOut: YEARS * teachers,
    details: { seed: settings.seed, years: YEARS },
  });

  trace.progress({ phase: "fit", message: "Testing for bias" });
  const shocks = simulation.drawTrackShocks(1, 0);
  const [{ valueAdded }, next, later] = simulation.observe(settings.sortingOnTrend, shocks);
  const regress = (y: Float64Array, x = valueAdded): Slope =>
    describeSlope({ x, y, cluster: simulation.track });
  const slopes: Record<Regression, Slope> = {
    randomized: regress(simulation.drawRandomizedGains()),
    laggedGain: regress(next.laggedGain),
    laggedGainTrueEffect: regress(next.laggedGain, simulation.trueEffect),
    laggedScore: regress(simulation.drawLaggedScores(1, shocks)),
    forecast: regress(later.gain),
    forecastControllingLaggedGain: forecastControllingLaggedGain(
      simulation,
      simulation.cohorts[2],
      later,
      valueAdded,
    ),
  };
  const teacherEffectsOnLaggedGain = testTeacherEffects(simulation, simulation.cohorts[1], next);
  const sweeps = runSweeps(simulation);
  trace.record({
    name: "sweep-sorting",
    description: "Repeated the tests on the same students at each degree of sorting and kind of track shock.",
    rowsIn: YEARS * teachers,
    rowsOut: sweeps.length * settings.sweepPoints,
  });

  return {
    meaning:
      `Under random assignment, students gain ${slopes.randomized.slope.toFixed(2)} for each unit of their ` +
      `teacher's value-added, where 1 means no bias. The lagged-score test, where 0 is taken to mean no bias, ` +
      `gives ${slopes.laggedGain.slope.toFixed(2)}.`,
    teachers,
    studentsPerYear,
    ...slopes,
    teacherEffectsOnLaggedGain,
    comparisons: compareWithPaper(simulation, slopes, teacherEffectsOnLaggedGain.f),
    sweeps,
  };
}

/** The published figures are those of Chetty, Friedman and Rockoff (2016), and enter no calculation. */
function compareWithPaper(
  simulation: BiasSimulation,
  slopes: Record<Regression, Slope>,
  f: number,
): BiasLabResult["comparisons"] {
  const { sortingOnTrend, trendSd, teacherSd } = simulation.settings;
  const sortedTrend = (sortingOnTrend * trendSd) / teacherSd;
  const bias = sortedTrend / (1 + sortedTrend);
  const published: [Regression, paper: number, paperSe: number, theory: number | null][] = [
    ["randomized", 1.01, 0.007, 1 - bias],
    ["laggedGain", 0.709, 0.013, bias + computeSharedShockSlope(simulation, sortingOnTrend)],
    ["laggedGainTrueEffect", 0.002, 0.004, sortedTrend],
    ["forecast", 0.991, 0.017, 1],
    ["forecastControllingLaggedGain", 0.833, 0.016, null],
  ];
  return [
    ...published.map(([name, paper, paperSe, theory]) => {
      return { figure: LABELS[name], ours: slopes[name].slope, paper, paperSe, theory };
    }),
    {
      figure: "F-test of teacher effects on lagged gains",
      ours: f,
      paper: 2.238,
      paperSe: null,
      theory: null,
    },
  ];
}

function buildTables(result: BiasLabResult): ResultTable[] {
  const regressions = Object.keys(LABELS) as Regression[];
  return [
    {
      title: "Simulated regressions on value-added, clustered by track",
      columns: ["outcome", ...SLOPE_COLUMNS],
      rows: buildLabelledRows(
        regressions.map((name) => [LABELS[name], result[name]]),
        toSlopeCells,
      ),
    },
    {
      title: "Beside the paper",
      columns: ["figure", "ours", "paper", "paper's se", "theory"],
      rows: result.comparisons.map(({ figure, ours, paper, paperSe, theory }) => [
        figure,
        ours,
        paper,
        paperSe,
        theory,
      ]),
    },
    ...result.sweeps.map(({ gradeCorrelation, serialCorrelation, points }) => ({
      title: `Tests of bias when shocks correlate ${gradeCorrelation} across grades and ${serialCorrelation} across years`,
      columns: ["sorting", "true bias", "plain", "adjusted", "leave three out"],
      rows: points.map(({ sorting, trueBias, plain, adjusted, leaveThreeOut }) => [
        sorting,
        ...[trueBias, plain, adjusted, leaveThreeOut].map(({ value }) => value),
      ]),
    })),
  ];
}
