import { MISSING, type Panel } from "../../panel/index.ts";
import { computeMean, sum } from "../../statistics/index.ts";
import {
  clampToShare,
  estimateClusteredMean,
  estimateClusteredRatio,
  MIN_CLUSTERS,
  transformStatistic,
} from "../common/clustered.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import { isKnown, packUnitYear, type Rating } from "../common/ratings.ts";
import { getBandEnd, findBand, gatherTeacherValues } from "../common/staff.ts";
import type { ExperienceBand, SchoolShares } from "./schema.ts";

const COLUMNS = { overall: "experience", district: "district_experience", school: "school_experience" };

export function summariseExperienceBands(
  panel: Panel,
  ratings: readonly Rating[],
  kind: ExperienceBand["kind"],
  starts: readonly number[],
): ExperienceBand[] {
  const years = gatherTeacherValues(panel, COLUMNS[kind], ratings);
  const bands = starts.flatMap((from, band) => {
    const members = ratings.filter((_, i) => findBand(starts, years[i]) === band);
    const units = members.map(({ unit }) => unit);
    if (new Set(units).size < MIN_CLUSTERS) return [];
    return {
      kind,
      from,
      to: getBandEnd(starts, band),
      mean: estimateClusteredMean(
        members.map(({ value }) => value),
        units,
      ),
      sd: transformStatistic(estimateClusteredMean(computeSignalSquares(members), units), (variance) =>
        Math.sqrt(Math.max(0, variance)),
      ),
    };
  });
  if (bands.length === 0)
    throwInsufficientData(`The teachers file gives ${COLUMNS[kind]} for too few of the rated teachers.`);
  return bands;
}

/** Colleagues' sampling errors are independent, so the mean product of their results is the variance that they share. */
export function estimateSchoolShares(ratings: readonly Rating[]): SchoolShares {
  const inOneSchool = ratings.filter(({ school }) => school !== MISSING);
  const staffs = [
    ...Map.groupBy(inOneSchool, ({ school, year }) => packUnitYear(school, year)).values(),
  ].filter((staff) => staff.length > 1);
  const teachers = staffs.flat();
  if (teachers.length === 0)
    throwInsufficientData("This needs teachers' results from scores, with several teachers in a school.");
  const centre = computeMean(teachers.map(({ value }) => value));
  const products = staffs.flatMap((staff) => {
    const deviations = staff.map(({ value }) => value - centre);
    const total = sum(deviations);
    return deviations.map((deviation) => (deviation * (total - deviation)) / (staff.length - 1));
  });
  const squares = computeSignalSquares(teachers);
  if (sum(squares) <= 0) throwInsufficientData("Teachers' results differ by no more than sampling error.");
  const between = clampToShare(
    estimateClusteredRatio(
      products,
      squares,
      teachers.map(({ school }) => school),
    ),
  );
  const { value, lower, upper, count } = between;
  return { between, within: { value: 1 - value, lower: 1 - upper, upper: 1 - lower, count } };
}

/** Terms whose mean is the results' variance less their sampling variance. */
function computeSignalSquares(ratings: readonly Rating[]): number[] {
  const centre = computeMean(ratings.map(({ value }) => value));
  const correction = ratings.length / (ratings.length - 1);
  return ratings.map(({ value, se }) => correction * (value - centre) ** 2 - (isKnown(se) ? se ** 2 : 0));
}
