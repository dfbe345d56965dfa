import type { Panel } from "../../panel/index.ts";
import { Trace, type SourceRun } from "../../registry/index.ts";
import {
  gatherClassCodes,
  computeDenseCodes,
  gather,
  gatherCodes,
  buildGrowthSample,
  linkUnits,
  gatherShares,
  type GrowthSample,
  type Scale,
} from "../../sample/index.ts";
import { getRunTestErrorSettings, TestErrors } from "../../test-error/index.ts";
import { findIndexes } from "../common/indexes.ts";
import { getRunRatings, packUnitYear } from "../common/ratings.ts";
import { getSampleSettings } from "../common/source.ts";
import type { TenureSettings } from "./schema.ts";

/** Students with prior scores, once for each of their teachers. */
export interface Classrooms {
  readonly sample: GrowthSample;
  readonly testErrors: TestErrors;
  /** By link, in the order of score rows. */
  readonly rows: Int32Array;
  readonly share: Float64Array;
  readonly classes: Int32Array;
  readonly teacherYear: Int32Array;
  /** By teacher-year. */
  readonly teachers: Int32Array;
  readonly years: Int32Array;
}

/** The students behind a run's annual estimates. */
export function buildClassrooms(
  panel: Panel,
  run: SourceRun,
  { correctRegressions }: TenureSettings,
  scale?: Scale,
): Classrooms {
  const sample = buildGrowthSample(panel, getSampleSettings(run), new Trace(), scale);
  const links = linkUnits(
    sample,
    "teacher",
    { soleTeachers: run.settings.soleTeachers === true },
    new Trace(),
  );
  const [years, grades] = [panel.scores.year, panel.scores.grade].map((column) =>
    gatherCodes(column, links.row),
  );
  const packKey = (unit: number, year: number, grade: number): number =>
    256 * packUnitYear(unit, year) + grade;
  const rated = new Set(
    getRunRatings(run.result).map(({ unit, year, grade }) => packKey(unit, year, grade ?? 0)),
  );
  const groups = computeDenseCodes([links.unit, years, grades]);
  const isRated = groups.first.map((i) => Number(rated.has(packKey(links.unit[i], years[i], grades[i]))));
  const kept = findIndexes(years.length, (i) => isRated[groups.codes[i]] === 1);

  const [teachers, keptYears] = [gatherCodes(links.unit, kept), gatherCodes(years, kept)];
  const { codes, first } = computeDenseCodes([teachers, keptYears]);
  return {
    sample,
    testErrors: new TestErrors(sample, getRunTestErrorSettings(run.settings, correctRegressions)),
    rows: gatherCodes(links.row, kept),
    share: gather(gatherShares(panel, links), kept),
    classes: gatherCodes(gatherClassCodes(panel, links), kept),
    teacherYear: codes,
    teachers: gatherCodes(teachers, first),
    years: gatherCodes(keptYears, first),
  };
}

/** Each score once, from rows that are in order. */
export function deduplicateRows(rows: Int32Array): Int32Array {
  return gatherCodes(
    rows,
    findIndexes(rows.length, (i) => i === 0 || rows[i] !== rows[i - 1]),
  );
}
