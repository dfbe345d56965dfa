import type { Statistic } from "../common/fields.ts";
import { buildStatistic } from "../common/inference.ts";
import { fitLine } from "../common/slope.ts";
import { YEARS, type BiasSimulation, type TeacherYear } from "./simulation.ts";
import type { Sweep, SweepPoint } from "./schema.ts";

/** Years from value-added to the students it is tested on. */
const NEXT_YEAR = [1];
/** The nearest years on either side of the three that are left out. */
const OUTSIDE_THREE_YEARS = [3, -1];

export function runSweeps(simulation: BiasSimulation): Sweep[] {
  const { gradeCorrelation, serialCorrelation, sweepTo, sweepPoints } = simulation.settings;
  const scenarios = [
    { shocks: "common", gradeCorrelation: 1, serialCorrelation: 0 },
    { shocks: "imperfect", gradeCorrelation, serialCorrelation: 0 },
    { shocks: "serial", gradeCorrelation: 1, serialCorrelation },
  ] as const;
  return scenarios.map((scenario) => {
    const shocks = simulation.drawTrackShocks(scenario.gradeCorrelation, scenario.serialCorrelation);
    const points = Array.from({ length: sweepPoints }, (_, step) => {
      const sorting = (sweepTo * step) / (sweepPoints - 1);
      return computeSweepPoint(simulation, sorting, simulation.observe(sorting, shocks));
    });
    return { ...scenario, meaning: explainSweep(points[0]), points };
  });
}

/** What a shock common to all grades, and new each year, adds to the slope of lagged gains on value-added. */
export function computeSharedShockSlope(simulation: BiasSimulation, sorting: number): number {
  return (2 * simulation.settings.trackShockSd ** 2) / simulation.computeTeacherVariance(sorting);
}

function computeSweepPoint(
  simulation: BiasSimulation,
  sorting: number,
  years: readonly TeacherYear[],
): SweepPoint {
  const regressLaggedGains = (yearOffsets: readonly number[]): Statistic =>
    fitPooledSlope(
      simulation,
      years.flatMap(({ valueAdded }, year) =>
        yearOffsets
          .filter((offset) => year + offset >= 0 && year + offset < YEARS)
          .map((offset) => [valueAdded, years[year + offset].laggedGain]),
      ),
    );
  const plain = regressLaggedGains(NEXT_YEAR);
  const mechanical = computeSharedShockSlope(simulation, sorting);
  return {
    sorting,
    trueBias: fitPooledSlope(
      simulation,
      years.map(({ valueAdded }) => [
        valueAdded,
        valueAdded.map((value, j) => value - simulation.trueEffect[j]),
      ]),
    ),
    plain,
    adjusted: {
      ...plain,
      value: plain.value - mechanical,
      lower: plain.lower - mechanical,
      upper: plain.upper - mechanical,
    },
    leaveThreeOut: regressLaggedGains(OUTSIDE_THREE_YEARS),
  };
}

/** One regression over several pairs of predictor and outcome, clustered by track. */
function fitPooledSlope(simulation: BiasSimulation, pairs: readonly Float64Array[][]): Statistic {
  const teachers = simulation.track.length;
  const [x, y] = [new Float64Array(pairs.length * teachers), new Float64Array(pairs.length * teachers)];
  const cluster = new Int32Array(x.length);
  pairs.forEach(([predictor, outcome], pair) => {
    x.set(predictor, pair * teachers);
    y.set(outcome, pair * teachers);
    cluster.set(simulation.track, pair * teachers);
  });
  const { slope, se, clusters } = fitLine({ x, y, cluster });
  return buildStatistic(slope, se, x.length, clusters);
}

function explainSweep({ trueBias, plain, adjusted, leaveThreeOut }: SweepPoint): string {
  const [bias, ...tests] = [trueBias, plain, adjusted, leaveThreeOut].map(({ value }) => value.toFixed(2));
  return (
    `With no sorting the true bias is ${bias}, and a sound test would say the same. The plain lagged test gives ` +
    `${tests[0]}, the adjusted test ${tests[1]}, and leaving three years out ${tests[2]}.`
  );
}
