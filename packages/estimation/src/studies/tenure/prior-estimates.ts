import type { ModelResult } from "../../results/result.ts";
import type { NumericTerm } from "../../regression/index.ts";
import { standardiseValues } from "../common/clustered.ts";
import { tabulate } from "../common/indexes.ts";
import { groupIntoHistories, isKnown, getRunRatings, packUnitYear, type History } from "../common/ratings.ts";
import { areTenured, buildEarlyRecords } from "./careers.ts";
import type { Classrooms } from "./classrooms.ts";
import type { TenureSettings } from "./schema.ts";

/** Shrunken annual estimates, in standard deviations of those of the same grade and year. */
export interface StandardEstimates {
  readonly subject: string;
  readonly histories: readonly History[];
}

export function standardiseEstimates(result: ModelResult): StandardEstimates {
  const ratings = getRunRatings(result, "estimate");
  const scaled = [
    ...Map.groupBy(ratings, ({ grade, year }) => packUnitYear(grade ?? 0, year)).values(),
  ].flatMap((peers) =>
    standardiseValues(peers.map(({ value }) => value)).map((value, i) => ({ ...peers[i], value })),
  );
  return {
    subject: result.subject,
    histories: groupIntoHistories(scaled.filter(({ value }) => isKnown(value))),
  };
}

/** For each teacher-year, the teacher's estimate in the year before. NaN where there is none. */
export function buildPreviousEstimateTerm(
  { teachers, years }: Classrooms,
  estimates: StandardEstimates,
): NumericTerm {
  const historyByUnit = new Map(estimates.histories.map((history) => [history[0].unit, history]));
  return {
    name: `last year's ${estimates.subject} estimate`,
    values: tabulate(
      teachers.length,
      (i) => historyByUnit.get(teachers[i])?.find(({ year }) => year === years[i] - 1)?.value ?? NaN,
    ),
  };
}

/** For each tenured teacher-year, the teacher's mean estimate over their first years. NaN for all others. */
export function buildEarlyEstimateTerm(
  { sample, teachers, years }: Classrooms,
  estimates: StandardEstimates,
  settings: TenureSettings,
): NumericTerm {
  const records = buildEarlyRecords(sample.panel, estimates.histories, settings.window);
  const scaled = standardiseValues(records.map(({ value }) => value));
  const recordByUnit = new Map(records.map((record, i) => [record.unit, { ...record, value: scaled[i] }]));
  const tenured = areTenured(sample.panel, teachers, years, settings);
  return {
    name: `early ${estimates.subject} estimate`,
    values: tabulate(teachers.length, (i) => {
      const record = recordByUnit.get(teachers[i]);
      return record && tenured[i] && years[i] > record.lastYear ? record.value : NaN;
    }),
  };
}
