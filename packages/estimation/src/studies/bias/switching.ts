import { computeDenseCodes } from "../../sample/index.ts";
import { sumBy } from "../../statistics/index.ts";
import { MIN_CLUSTERS } from "../common/clustered.ts";
import type { Slope } from "../common/fields.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import { isKnown, packUnitYear } from "../common/ratings.ts";
import { describeSlope, fitLine } from "../common/slope.ts";
import type { Forecasts } from "./forecasts.ts";
import type { BiasSettings } from "./schema.ts";

const MEASURES = ["forecast", "score", "residual"] as const;

type Measures = Record<(typeof MEASURES)[number], number>;

/** How one grade of one school changed from a year to the next. */
interface Change extends Measures {
  readonly test: number;
  readonly cluster: number;
  readonly students: number;
}

/**
 * When teachers come and go, a grade's mean score should change by as much as its mean forecast does. Sorting of
 * students among the grade's teachers cancels out of both. The forecasts use neither of the two years.
 */
export function runSwitchingTests(
  forecasts: Forecasts,
  { unforecastTeachers }: BiasSettings,
): Record<"score" | "residual", Slope> {
  const changes = centreWithinTests(computeYearlyChanges(forecasts, unforecastTeachers));
  const getColumn = (name: keyof Change): number[] => changes.map((change) => change[name]);
  const regress = (outcome: keyof Measures): Slope => {
    const points = {
      x: getColumn("forecast"),
      y: getColumn(outcome),
      weight: getColumn("students"),
      cluster: getColumn("cluster"),
    };
    const line = fitLine(points);
    if (line.clusters < MIN_CLUSTERS || !Number.isFinite(line.se))
      throwInsufficientData(
        "This needs several schools' grades in two successive years, and a third year from which to forecast their teachers.",
      );
    // Centring costs one degree of freedom for each test.
    const degreesOfFreedom = changes.length - new Set(getColumn("test")).size;
    return describeSlope(points, { ...line, se: line.se * Math.sqrt(changes.length / degreesOfFreedom) });
  };
  return { score: regress("score"), residual: regress("residual") };
}

function computeYearlyChanges(
  forecasts: Forecasts,
  unforecast: BiasSettings["unforecastTeachers"],
): Change[] {
  const { drift, rows, schools, grades, years, residuals, clusteredBy } = forecasts;
  const { codes, first } = computeDenseCodes([schools, grades, years]);
  const [{ outcome }] = drift.blocks;
  const sumByCell = (byTeacherYear: Float64Array): (Measures & { students: number })[] => {
    const cells = Array.from(first, () => ({ students: 0, forecast: 0, score: 0, residual: 0 }));
    for (let i = 0; i < rows.length; i++) {
      const forecast = byTeacherYear[drift.teacherYearByRow[i]];
      if (!isKnown(forecast) && unforecast === "drop") continue;
      const cell = cells[codes[i]];
      cell.students++;
      cell.forecast += forecast || 0;
      cell.score += outcome[i];
      cell.residual += residuals[i];
    }
    return cells;
  };
  const [asEarlier, asLater] = [
    sumByCell(forecasts.forecastWithout(1)),
    sumByCell(forecasts.forecastWithout(-1)),
  ];

  let schoolGrade = 0;
  return Array.from(first.subarray(1)).flatMap((now, previous) => {
    const then = first[previous];
    const isSameGrade = schools[now] === schools[then] && grades[now] === grades[then];
    if (!isSameGrade) schoolGrade++;
    const [before, after] = [asEarlier[previous], asLater[previous + 1]];
    if (!isSameGrade || years[now] !== years[then] + 1 || before.students * after.students === 0) return [];
    const [forecast, score, residual] = MEASURES.map(
      (name) => after[name] / after.students - before[name] / before.students,
    );
    return {
      forecast,
      score,
      residual,
      test: packUnitYear(grades[now], years[now]),
      cluster: clusteredBy === "school" ? schools[now] : schoolGrade,
      // The harmonic mean, as a change is only as precise as its smaller year allows.
      students: 2 / (1 / before.students + 1 / after.students),
    };
  });
}

/** Scores are standardised within each test, so only changes relative to other schools mean anything. */
function centreWithinTests(changes: readonly Change[]): Change[] {
  const peerGroups = [...Map.groupBy(changes, ({ test }) => test).values()].filter(
    ({ length }) => length > 1,
  );
  return peerGroups.flatMap((peers) => {
    const students = sumBy(peers, (peer) => peer.students);
    const [forecast, score, residual] = MEASURES.map(
      (name) => sumBy(peers, (peer) => peer.students * peer[name]) / students,
    );
    return peers.map((peer) => ({
      ...peer,
      forecast: peer.forecast - forecast,
      score: peer.score - score,
      residual: peer.residual - residual,
    }));
  });
}
