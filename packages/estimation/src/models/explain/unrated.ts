import { MISSING, NO_GRADE, toNullableGrade, UNIT_KIND_DEFINITIONS } from "../../panel/index.ts";
import { describeRowStatus, ROW_STATUS, gatherCodes, KEPT, sortIntoGroups } from "../../sample/index.ts";
import type { Coverage, FittedRun } from "../common/model-fit.ts";
import { sortInReportOrder } from "../report/estimates.ts";
import type { UnratedUnit } from "../../results/result.ts";
import { visitLinks } from "./unit-links.ts";

/** Statuses that apply to a whole group. They take precedence over the most frequent row status, in this order. */
const GROUP_STATUSES = [
  KEPT,
  ROW_STATUS.notIdentified,
  ROW_STATUS.noComparison,
  ROW_STATUS.tooLarge,
  ROW_STATUS.tooSmall,
];

const NULL_VALUES = {
  raw: null,
  rawSe: null,
  estimate: null,
  se: null,
  reliability: null,
  connectedSet: null,
  lower: null,
  upper: null,
  percentile: null,
  percentileLower: null,
  percentileUpper: null,
  level: null,
  probabilityAboveAverage: null,
  scalePoints: null,
  percentilePoints: null,
} as const;

/**
 * Lists the units that had tested students and have no estimate, each with the reason in `withheld`.
 * The first year of the data is not listed, since it has no prior scores.
 *
 * @param fitted From `fitModel`.
 * @param onlyUnit Limits the list to one unit, by its code in the panel.
 * @example
 * const { panel } = simulateDistrict({ schools: 6, years: 3 });
 * const unrated = listUnratedUnits(fitModel("teacher-year", panel));
 * console.log(unrated[0].unitId, unrated[0].withheld);
 */
export function listUnratedUnits(fitted: FittedRun, onlyUnit?: number): UnratedUnit[] {
  const { run, panel, fit } = fitted;
  const { scores } = panel;
  const { span, byGrade } = fit.coverage;
  const links = collectUnratedLinks(fitted, onlyUnit);
  const keys = [links.unit];
  if (span !== "all") keys.push(links.year);
  if (byGrade) keys.push(gatherCodes(scores.grade, links.row));
  const { order, starts } = sortIntoGroups(keys);
  const unitIds = UNIT_KIND_DEFINITIONS[run.result.unitKind].getIds(panel);
  // The last row has the highest code. A stored panel would have to parse its students' ids to count them.
  const lastCountedIn = new Int32Array(scores.student[scores.length - 1] + 1).fill(-1);

  const unrated = Array.from(starts.subarray(1), (end, group): UnratedUnit => {
    const first = order[starts[group]];
    const statuses = new Map<number, number>();
    const countableByTest = new Map<string, number>();
    let [students, lastYear, schools] = [0, links.year[first], [] as number[]];
    for (let index = starts[group]; index < end; index++) {
      const i = order[index];
      const student = scores.student[links.row[i]];
      const school = scores.school[links.row[i]];
      statuses.set(links.status[i], (statuses.get(links.status[i]) ?? 0) + 1);
      if (links.status[i] === ROW_STATUS.tooSmall) {
        const row = links.row[i];
        const test = `${scores.subject[row]} ${links.year[i]} ${span === "all" ? "" : scores.grade[row]}`;
        countableByTest.set(test, (countableByTest.get(test) ?? 0) + 1);
      }
      if (lastCountedIn[student] !== group) students++;
      lastCountedIn[student] = group;
      if (links.year[i] > lastYear) [lastYear, schools] = [links.year[i], []];
      if (links.year[i] === lastYear && !schools.includes(school)) schools.push(school);
    }
    return {
      unit: links.unit[first],
      unitId: unitIds[links.unit[first]],
      span,
      year: span === "all" ? null : lastYear,
      grade: byGrade ? toNullableGrade(scores.grade[links.row[first]]) : null,
      students,
      withheld: describeUnratedReason(statuses, fit.coverage, () =>
        describeShortfall([...countableByTest.values()], students, Number(run.settings.minStudents)),
      ),
      lastYear,
      schools: schools.sort((a, b) => a - b),
      ...NULL_VALUES,
    };
  });
  return sortInReportOrder(unrated);
}

/** The links that would have fallen under an estimate which the run does not have. */
function collectUnratedLinks(
  { run, panel, fit }: FittedRun,
  onlyUnit: number | undefined,
): Record<"unit" | "year" | "row" | "status", Int32Array> {
  const { scores, roster } = panel;
  const { unitKind, estimates } = run.result;
  const { span, byGrade, leadYears, getYear = (row) => scores.year[row] } = fit.coverage;
  const { firstYear, lastYear } = fit.samples[0].scale;
  const getCellIndex = (year: number, grade: number): number =>
    (span === "all" ? 0 : (year - firstYear) * 256) + (byGrade ? grade & 255 : 0);
  const rated = new Array<Uint8Array | undefined>(256 * (lastYear - firstYear + 1));
  const units = UNIT_KIND_DEFINITIONS[unitKind].getIds(panel).length;
  for (const { unit, year, grade, span: estimateSpan } of estimates)
    if (estimateSpan === span)
      (rated[getCellIndex(year ?? 0, grade ?? NO_GRADE)] ??= new Uint8Array(units))[unit] = 1;

  const capacity = Math.max(scores.length, roster?.length ?? 0);
  const [unit, year, row, status] = Array.from({ length: 4 }, () => new Int32Array(capacity));
  let count = 0;
  for (const sample of fit.samples)
    visitLinks(sample, unitKind, onlyUnit, (linkUnit, linkRow, _, linkStatus) => {
      if (linkRow === MISSING || scores.school[linkRow] === MISSING || scores.student[linkRow] === MISSING)
        return;
      const linkYear = getYear(linkRow);
      if (linkYear === null || linkYear < firstYear + leadYears || linkYear > lastYear) return;
      if (rated[getCellIndex(linkYear, scores.grade[linkRow])]?.[linkUnit]) return;
      unit[count] = linkUnit;
      year[count] = linkYear;
      row[count] = linkRow;
      status[count++] = linkStatus;
    });
  const trimToCount = (column: Int32Array): Int32Array => column.subarray(0, count);
  return {
    unit: trimToCount(unit),
    year: trimToCount(year),
    row: trimToCount(row),
    status: trimToCount(status),
  };
}

/** `countableCounts` has the countable students of each group to which `minStudents` applies. */
function describeShortfall(
  countableCounts: readonly number[],
  students: number,
  minStudents: number,
): string {
  const countable = Math.max(...countableCounts);
  const counted =
    countableCounts.length > 1
      ? `at most ${countable} in any one test and year`
      : `${countable} of ${students}`;
  return `Too few students could be counted: ${counted}, and the minimum is ${minStudents}.`;
}

/** `statuses` maps each row status to its count of links. */
function describeUnratedReason(
  statuses: ReadonlyMap<number, number>,
  { usedButUnrated = "The model gives no estimate here." }: Coverage,
  describeTooSmall: () => string,
): string {
  const [[mostFrequent]] = [...statuses].sort((a, b) => b[1] - a[1]);
  const status = GROUP_STATUSES.find((item) => statuses.has(item)) ?? mostFrequent;
  if (status === KEPT) return usedButUnrated;
  if (status !== ROW_STATUS.tooSmall) return describeRowStatus(status);
  if (status === mostFrequent) return describeTooSmall();
  return `${describeTooSmall()} The commonest cause: ${describeRowStatus(mostFrequent).replace(/^./, (first) => first.toLowerCase())}`;
}
