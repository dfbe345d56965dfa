import { capitalise, compareNaturally, formatGradeName, formatList, formatSchoolYear } from "../format.ts";
import { computeYearResults, isForecast, selectHeadline, type YearResult } from "../selection/index.ts";
import { MIN_GROUP_SIZE } from "../suppression/index.ts";
import type { Estimate } from "../types.ts";
import {
  buildDetailItems,
  buildGrowthItem,
  buildProbabilityItem,
  describeEffectSize,
  describeLevel,
  describeLevelRule,
  describeMissingYear,
  describeOmittedSubjects,
  describeSample,
  formatPeriodName,
  formatSampleSize,
  formatSubjectName,
  formatUnitName,
  LEVELS,
  SINGLE_YEAR_NOTE,
  UNIT_NOUNS,
} from "../wording/index.ts";
import { type TableRow, writeIntervalTable } from "./interval-table.ts";
import { type PageWriter, SMALL, STRONG } from "./page-writer.ts";
import type { PrintedEstimate, PrintedRun } from "./types.ts";

/** Removes the result of an estimate of fewer than `MIN_GROUP_SIZE` students, whatever its run's `minStudents`. */
export function suppressSmallEstimate(row: PrintedEstimate): PrintedEstimate {
  if (row.students >= MIN_GROUP_SIZE) return row;
  const withheld = `Not shown: fewer than ${MIN_GROUP_SIZE} students.`;
  return { ...row, estimate: null, level: null, medianSgp: null, withheld };
}

export function formatRunName({ subject, title, variant }: PrintedRun): string {
  return `${formatSubjectName(subject)}: ${title}${variant === null ? "" : `, ${variant}`}`;
}

export function formatMemberName(row: Estimate): string {
  const { unitName, unitId, grade } = row;
  const name = unitName === null ? formatUnitName(row) : `${unitName} (${unitId})`;
  return grade === null ? name : `${name}, ${formatGradeName(grade).toLowerCase()}`;
}

function buildRow(label: string, row: Estimate, run: PrintedRun): TableRow {
  const { estimate: value, lower, upper, level, withheld } = row;
  if (value === null) return { label, result: withheld ?? "There is no result." };
  const wording = level && LEVELS[level];
  return {
    label,
    result: {
      value,
      lower,
      upper,
      level: wording ? `${wording.mark} ${wording.label}` : "",
      colour: (wording ?? LEVELS.EXPECTED).colour,
      sampleSize: formatSampleSize({ ...row, subject: run.subject }, isForecast(run)),
    },
  };
}

function writeRunHeading(writer: PageWriter, run: PrintedRun, estimates: readonly PrintedEstimate[]): void {
  writer.writeHeading(formatRunName(run));
  if (run.labels.length > 0)
    writer.writeParagraph(`${capitalise(formatList(run.labels))}. ${run.notes.join(" ")}`, SMALL);
  writeAmendmentNote(writer, run, estimates);
}

export function writeAmendmentNote(
  writer: PageWriter,
  run: PrintedRun,
  estimates: readonly PrintedEstimate[],
): void {
  if (estimates.some(({ sourceRunId }) => sourceRunId !== run.id))
    writer.writeParagraph("These results include an amendment, made after an accepted appeal.", SMALL);
}

function listCaveats({ omittedSubjects, connectedSet }: PrintedEstimate): string[] {
  return [
    ...(omittedSubjects === null ? [] : [`${describeOmittedSubjects(omittedSubjects)}.`]),
    ...(connectedSet === null ? [] : [`Compare only within set ${connectedSet}.`]),
  ];
}

function writeVerdict(
  writer: PageWriter,
  title: string,
  result: YearResult<PrintedEstimate>,
  run: PrintedRun,
): void {
  const { level, parts } = result;
  if (result.estimate === null) {
    writer.writeHeading(`${title}: no result`, STRONG, 20);
    return writer.writeParagraph(result.withheld ?? "");
  }
  writer.writeHeading(level ? `${title}: ${LEVELS[level].label}` : title, STRONG, 45);
  writer.writeParagraph(
    [level && describeLevel({ ...result, level }), describeEffectSize(result)].filter(Boolean).join(" "),
  );
  const items = [buildGrowthItem(result), buildProbabilityItem(result), ...buildDetailItems(result)];
  const details = [
    ...items.flatMap(({ label, value, note }) =>
      value === null ? [] : `${label} ${value} (${note[0].toLowerCase()}${note.slice(1)}).`,
    ),
    `Based on ${describeSample({ ...result, subject: run.subject }, isForecast(run))}.`,
    ...new Set(parts.flatMap(listCaveats)),
    level && describeLevelRule({ ...result, level }, run.levelRule),
  ];
  writer.writeParagraph(details.filter(Boolean).join(" "), SMALL);
}

/** One unit's `estimates` in `run`: the latest and multi-year results in words, then every year in a table. */
export function writeRunResults(
  writer: PageWriter,
  run: PrintedRun,
  estimates: readonly PrintedEstimate[],
): void {
  const { latestYear, multiYear, isSingleYearRating } = selectHeadline(estimates, run.levelRule);
  writeRunHeading(writer, run, estimates);
  if (latestYear) {
    const yearName = formatSchoolYear(latestYear.lastYear);
    writeVerdict(
      writer,
      isForecast(run) ? `Forecast for ${yearName}` : `Latest year, ${yearName}`,
      latestYear,
      run,
    );
    if (latestYear.lastYear < run.latestYear)
      writer.writeParagraph(describeMissingYear(run.latestYear, latestYear.unitKind, isForecast(run)), SMALL);
  }
  if (multiYear) {
    writeVerdict(writer, formatPeriodName(multiYear), { ...multiYear, parts: [multiYear] }, run);
    if (isSingleYearRating) writer.writeParagraph(SINGLE_YEAR_NOTE, SMALL);
  }
  const grades = estimates.filter(
    ({ span, year, grade }) => span === "YEAR" && year === latestYear?.year && grade !== null,
  );
  const yearRows = computeYearResults(estimates, run.levelRule)
    .toReversed()
    .flatMap((result, index) =>
      index > 0 || grades.length < 2
        ? [result]
        : [...(result.parts.length > 1 && result.estimate !== null ? [result] : []), ...grades],
    );
  const rows = [...(multiYear ? [multiYear] : []), ...yearRows];
  writeIntervalTable(
    writer,
    "Period",
    rows.map((row) => buildRow(formatPeriodName(row), row, run)),
  );
}

/** The latest and multi-year results of several units in `run`. They are ordered by name, never by result. */
export function writeMemberResults(
  writer: PageWriter,
  run: PrintedRun,
  estimates: readonly PrintedEstimate[],
): void {
  const headlines = [...Map.groupBy(estimates, ({ unitId }) => unitId).values()]
    .sort(([a], [b]) => compareNaturally(formatUnitName(a), formatUnitName(b)))
    .map((own) => selectHeadline(own, run.levelRule));
  const tables = [
    headlines.flatMap(({ latestYear }) => latestYear ?? []),
    headlines.flatMap(({ multiYear }) => (multiYear ? { ...multiYear, parts: [multiYear] } : [])),
  ];
  writeRunHeading(writer, run, estimates);
  for (const results of tables.filter(({ length }) => length > 0)) {
    writer.writeHeading(formatPeriodName({ ...results[0], grade: null }), STRONG, 45);
    const rows = results.map((result) =>
      buildRow(
        [formatMemberName(result), ...new Set(result.parts.flatMap(listCaveats))].join(". "),
        result,
        run,
      ),
    );
    writeIntervalTable(writer, UNIT_NOUNS[results[0].unitKind].singular, rows);
  }
}
