import { ACCENT } from "../colours.ts";
import { compareNaturally, formatNumber, formatSchoolYear } from "../format.ts";
import {
  formatPeriodName,
  formatSampleSize,
  formatSubjectName,
  formatUnitName,
  PERCENTILE_MEANING,
  UNIT_NOUNS,
} from "../wording/index.ts";
import { type TableRow, type TableScale, writeIntervalTable } from "./interval-table.ts";
import { type PageWriter, SMALL, STRONG } from "./page-writer.ts";
import { formatMemberName, writeAmendmentNote } from "./results.ts";
import type { PrintedEstimate, PrintedRun } from "./types.ts";

const TYPICAL_PERCENTILE = 50;

const PERCENTILE_SCALE: TableScale = {
  valueHeader: "Median",
  levelHeader: "",
  reference: { value: TYPICAL_PERCENTILE, label: "Typical" },
  formatValue: (value) => formatNumber(value),
  formatTick: (value) => formatNumber(value),
  getHalfRange: () => TYPICAL_PERCENTILE,
};

function buildRow(label: string, row: PrintedEstimate): TableRow {
  const { medianSgp: value, medianSgpLower: lower, medianSgpUpper: upper, withheld } = row;
  if (value === null) return { label, result: withheld ?? "There is no result." };
  return {
    label,
    result: { value, lower, upper, level: "", colour: ACCENT, sampleSize: formatSampleSize(row, false) },
  };
}

function writeMedianTable(writer: PageWriter, labelHeader: string, rows: readonly TableRow[]): void {
  writeIntervalTable(writer, labelHeader, rows, PERCENTILE_SCALE);
  writer.writeParagraph(PERCENTILE_MEANING, SMALL);
}

/** One unit's median in each year and grade of a percentile run, newest first. */
export function writeUnitMedians(writer: PageWriter, estimates: readonly PrintedEstimate[]): void {
  const rows = estimates
    .filter(({ span }) => span === "YEAR")
    .sort((a, b) => b.lastYear - a.lastYear || (a.grade ?? 0) - (b.grade ?? 0));
  if (rows.length === 0) return;
  writer.writeHeading("Median growth percentile", STRONG, 45);
  writeMedianTable(
    writer,
    "Period",
    rows.map((row) => buildRow(formatPeriodName(row), row)),
  );
}

/** The medians of several units in the latest year of a percentile `run`, ordered by name. */
export function writeMemberMedians(
  writer: PageWriter,
  run: PrintedRun,
  estimates: readonly PrintedEstimate[],
): void {
  const rows = estimates
    .filter(({ span, year }) => span === "YEAR" && year === run.latestYear)
    .sort(
      (a, b) => compareNaturally(formatUnitName(a), formatUnitName(b)) || (a.grade ?? 0) - (b.grade ?? 0),
    );
  if (rows.length === 0) return;
  writer.writeHeading(
    `${formatSubjectName(run.subject)}: median growth percentiles, ${formatSchoolYear(run.latestYear)}`,
  );
  writeAmendmentNote(writer, run, rows);
  writeMedianTable(
    writer,
    UNIT_NOUNS[rows[0].unitKind].singular,
    rows.map((row) => buildRow(formatMemberName(row), row)),
  );
}
